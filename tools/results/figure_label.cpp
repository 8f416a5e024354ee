#include "tools/results/figure_label.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace scratchmark {

std::string figure_label(const Result& result) {
  if (result.resolved.contains("peer")) return fmt::format("to {}", result.resolved.get("peer").to_string());
  if (result.axes.contains("direction")) return result.axes.get("direction").to_string();
  std::vector<std::string> words;
  for (const std::string_view axis : {"test", "engine", "precision"}) {
    if (result.axes.contains(axis)) words.push_back(result.axes.get(axis).to_string());
  }
  return words.empty() ? result.benchmark : join(words, " ");
}

}  // namespace scratchmark
