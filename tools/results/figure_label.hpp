#pragma once

#include <string>

#include "common/result.hpp"

namespace scratchmark {

/// The fewest words for a case that has its benchmark's usual settings: "copy", "matrix bf16", "to cuda:1".
std::string figure_label(const Result& result);

}  // namespace scratchmark
