#pragma once

#include <map>
#include <string>

#include "common/result.hpp"
#include "tools/cli/command.hpp"

namespace scratchmark {

/// Replaces the last line of a terminal, and does nothing elsewhere. An empty text erases it.
void show_progress(const Context& context, const std::string& text);

/// The latest round of soak tests, by device: the slowest rate, and the highest power and temperatures.
std::string describe_soaks(const std::map<std::string, Result>& soaks);

}  // namespace scratchmark
