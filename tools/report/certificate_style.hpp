#pragma once

#include <string_view>

namespace scratchmark::report {

/// Follows the report's style sheet, whose charts and tables it keeps.
inline constexpr std::string_view certificate_style = R"css(
@page { margin: 12mm 14mm; }
body { font-size: 12px; line-height: 1.35; font-variant-ligatures: none;
       print-color-adjust: exact; -webkit-print-color-adjust: exact; }
main { display: block; max-width: 820px; margin: 24px auto; padding: 32px 40px; background: #fff; border: 1px solid #dfe3ea; }
header { display: flex; justify-content: space-between; align-items: center; gap: 16px; }
h1 { font-size: 24px; }
h2 { margin: 13px 0 3px; font-size: 14px; break-after: avoid; }
h3 { margin: 8px 0 2px; font-size: 12.5px; break-after: avoid; }
p, ul { margin: 3px 0; }
ul { padding-left: 16px; }
table { font-size: 11px; }
th, td { padding: 2px 10px 2px 0; }
tr { break-inside: avoid; }
.scroll { overflow: visible; }
.continued { list-style: none; }
.note { font-size: 10.5px; }
.pass { color: #0b7a66; }
.fail { color: #c0341a; }
.unknown { color: #a85200; }
.none { color: #556072; }
td.word, td.fail { font-weight: 700; white-space: nowrap; }
.stamp { padding: 4px 20px; border: 3px solid; border-radius: 8px; font-size: 26px; font-weight: 800; white-space: nowrap; }
.summary { margin: 8px 0; font-size: 13px; font-weight: 600; }
.record th, .stages td:first-child { width: 1%; white-space: nowrap; }
.identity td:nth-child(-n + 2), .identity th { white-space: nowrap; }
.identity td, code { font-family: ui-monospace, "DejaVu Sans Mono", monospace; font-size: 10px; }
.pair { display: grid; grid-template-columns: 11fr 9fr; gap: 24px; }
.figures td { padding-right: 6px; white-space: nowrap; }
.charts { max-width: 560px; break-inside: avoid; }
.pair svg text { font-size: 15px; }
.signature { display: grid; grid-template-columns: 2fr 2fr 1fr; gap: 24px; margin-top: 34px; break-inside: avoid; }
.signature span { border-top: 1px solid #1a2230; font-size: 10.5px; color: #556072; }
@media print { main { max-width: none; margin: 0; padding: 0; border: 0; } th, td { padding-block: 1px; } }
)css";

}  // namespace scratchmark::report
