#pragma once

#include <string_view>

#include "common/result.hpp"
#include "tools/report/html.hpp"

namespace scratchmark::report {

/// "PASS", "FAIL" or "UNKNOWN".
std::string_view verdict_word(ExitCode code);

/// For a stage that has nothing to test on a device.
inline constexpr std::string_view absent_word = "NONE";

/// The whole document, from the result file of `accept`. It prints on a sheet or two, and needs no script or network.
Html certificate(const ResultFile& file);

/// What a vendor asks for, about each device that has a fault. Empty if none has.
Html fault_evidence(const ResultFile& file);

}  // namespace scratchmark::report
