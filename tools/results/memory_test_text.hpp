#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/result.hpp"

// Words a memory test's findings for people.
namespace scratchmark {

/// "no errors in 78.4 GiB (99.7% of free memory), 1 pass". Empty for another kind of result.
std::string summarise_memory_test(const Result& result);

/// That summary, the rise of the ECC counters, the errors by bit and by segment, and then two lines for each of the
/// first wrong words. Empty for another kind of result.
std::vector<std::string> describe_memory_test(const Result& result, std::size_t max_words = 10);

}  // namespace scratchmark
