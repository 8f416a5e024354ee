#pragma once

#include <string>
#include <vector>

namespace scratchmark {

/// Joins the words with shell quoting.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace scratchmark
