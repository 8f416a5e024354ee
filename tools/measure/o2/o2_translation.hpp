#pragma once

#include <string>
#include <vector>

#include "tools/measure/o2/o2_arguments.hpp"

namespace scratchmark::o2 {

/// The arguments of `scratchmark run` that measure the same cases.
std::vector<std::string> run_arguments(const Request& request);

}  // namespace scratchmark::o2
