#pragma once

#include <string_view>

namespace scratchmark::report {

inline constexpr std::string_view style_sheet = R"css(
* { box-sizing: border-box; }
body { margin: 0; background: #f5f6f8; color: #1a2230; overflow-wrap: anywhere;
       font: 15px/1.5 Inter, system-ui, "Segoe UI", Helvetica, Arial, sans-serif; }
main { max-width: 1180px; margin: 0 auto; padding: 36px 28px 64px; }
.brand { color: #1c64b8; font-size: 13px; font-weight: 700; letter-spacing: .08em; text-transform: uppercase; }
h1 { margin: 2px 0; font-size: 30px; letter-spacing: -.02em; }
h2 { margin: 38px 0 2px; font-size: 20px; letter-spacing: -.01em; }
h3 { margin: 0 0 10px; font-size: 15px; }
header p, .introduction { margin: 0 0 14px; padding-right: 24px; max-width: 70em; color: #556072; }
.verdict { margin-top: 20px; padding: 12px 18px; border-left: 4px solid #8a94a6; border-radius: 6px; background: #e9ecf1; }
.verdict.good { border-color: #12917a; background: #e4f3ef; }
.verdict.bad { border-color: #c0442a; background: #fbeae5; }
.verdict ul { margin: 0; padding-left: 18px; font-size: 13.5px; color: #3b4555; }
.verdict .faults { margin: 2px 0 8px; padding-bottom: 8px; border-bottom: 1px solid #ebcdc4; font-size: 14.5px; color: #1a2230; }
.grid, .stack { display: grid; gap: 14px; grid-template-columns: minmax(0, 1fr); }
.grid { grid-template-columns: repeat(auto-fill, minmax(min(100%, 440px), 1fr)); }
.grid + .stack { margin-top: 14px; }
figure { margin: 0; padding: 16px 20px; border: 1px solid #dfe3ea; border-radius: 10px; background: #fff; break-inside: avoid; }
figcaption { margin-top: 8px; font-size: 12.5px; color: #556072; }
.device { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 16px; }
.device h3 { font-size: 17px; }
.device span, .name, .note, .figure span, .facts span { font-size: 13px; color: #556072; }
.tiles { display: grid; gap: 14px 28px; grid-template-columns: repeat(auto-fill, minmax(220px, 1fr)); }
.figure { margin: -3px 0 4px; }
.figure b { margin-right: 6px; font-size: 30px; letter-spacing: -.02em; line-height: 1.25; }
.tile svg { margin-bottom: 4px; border-radius: 3px; }
.flag { font-size: 13px; font-weight: 600; color: #a85200; }
.facts, .legend { display: flex; flex-wrap: wrap; gap: 2px 28px; margin: 0; padding: 0; list-style: none; }
.tiles + .facts { margin-top: 12px; padding-top: 10px; border-top: 1px solid #eceff3; }
.facts b { margin-left: 7px; font-size: 14px; }
.legend { gap: 0 16px; margin: 6px 0; font-size: 12.5px; }
.swatch svg { display: inline; width: 9px; margin-right: 5px; }
.key { gap: 0 22px; margin: -4px 0 12px; }
.key svg { display: inline; width: 26px; margin-right: 6px; vertical-align: -1px; }
.entry { padding: 10px 0; border-top: 1px solid #eceff3; font-size: 14px; }
.entry .facts { gap: 0 18px; margin-left: 14px; }
.entry .facts b { font-size: 13px; font-weight: 500; }
.wide svg { min-width: 760px; }
.rates { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 240px); gap: 12px 16px; margin-bottom: 12px; }
.rates .figure b { margin-right: 4px; font-size: 22px; }
.rates .figure span { display: inline-block; }
.rates .note, .rates .flag, .rates .figure span { font-size: 12px; }
.means th.number { width: 17%; white-space: normal; }
.means td { font-size: 15px; vertical-align: baseline; }
.means b { font-size: 22px; letter-spacing: -.02em; }
.means th span, .means .number span { color: #556072; font-weight: 400; }
.means tr:last-child td { border: 0; }
svg { display: block; width: 100%; overflow: visible; }
svg text { font-size: 11px; fill: #556072; white-space: pre; }
svg .middle { text-anchor: middle; }
svg .end { text-anchor: end; }
svg .dark, svg .strong, svg .title { fill: #1a2230; }
svg .strong { font-weight: 600; }
svg .frame { fill: #1a2230; pointer-events: none; }
svg .grid { stroke: #e8ebf0; }
svg .axis { stroke: #98a1b0; }
svg .mark { stroke: #556072; stroke-dasharray: 3 3; }
svg .curve { fill: none; stroke-width: 1.8; stroke-linejoin: round; }
svg .thin { stroke-width: .8; }
svg .roof { stroke-width: 1.6; }
svg .matrix { stroke-dasharray: 7 4; }
svg .cache { stroke-width: 1.2; stroke-dasharray: 1.5 3; }
svg .reach { stroke-width: .8; opacity: .3; }
svg .leader { stroke-width: .7; }
svg .ring { fill: #fff; stroke-width: 1.5; }
svg .diamond { fill: #1a2230; stroke: #fff; }
svg .halo { stroke: #fff; stroke-width: 3; stroke-linejoin: round; paint-order: stroke; }
svg .cells { shape-rendering: crispEdges; }
svg .faint { opacity: .35; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; overflow-wrap: break-word; }
th, td { padding: 5px 14px 5px 0; border-bottom: 1px solid #eceff3; text-align: left; vertical-align: top; }
th { color: #556072; font-weight: 600; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
summary { margin: 4px 0; color: #1c64b8; font-size: 13.5px; cursor: pointer; }
@media (max-width: 860px) {
  .rates { grid-auto-flow: row; grid-template-columns: repeat(auto-fill, minmax(130px, 1fr)); }
  .gap { display: none; }
  .means td, .means b { font-size: 13px; }
}
/* Sections of one chart stand in pairs. */
@media (min-width: 980px) {
  main { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); grid-auto-flow: dense; column-gap: 14px; }
  main > * { grid-column: span 2; }
  section:has(> .grid:last-child > :only-child) { grid-column: span 1; display: grid; grid-row: span 3; grid-template-rows: subgrid; }
  section > .grid:has(> :only-child) { align-items: start; }
}
@media print { body { background: #fff; } main { padding: 0; } h2, .introduction { break-after: avoid; } }
)css";

}  // namespace scratchmark::report
