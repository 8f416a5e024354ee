#include "tools/fleet/pair_levels.hpp"

#include <algorithm>

#include "common/statistics.hpp"

namespace scratchmark {

double healthy_level(std::vector<double> values) {
  const auto quartile = values.begin() + (std::ssize(values) * 3 / 4);
  std::ranges::nth_element(values, quartile);
  std::erase_if(values, [lowest = *quartile * (1 - level_width)](double value) { return value < lowest; });
  return median(values);
}

}  // namespace scratchmark
