#pragma once

#include <string>

#include "tools/measure/accept/acceptance.hpp"

namespace scratchmark::accept {

/// The verdicts are its findings: one of kind "stage" for each stage of each device, and those of `check`.
ResultFile result_file_of(const Acceptance& acceptance);

/// One line for the devices that passed the stage, and one for each other outcome.
std::string stage_lines(const Acceptance& acceptance, Stage stage);

/// The last line.
std::string verdict_line(const Acceptance& acceptance, ExitCode code, const std::vector<std::string>& output_errors);

}  // namespace scratchmark::accept
