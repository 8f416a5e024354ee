#include "tools/measure/o2/o2_translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "common/text.hpp"
#include "common/units.hpp"

namespace scratchmark::o2 {
namespace {

using Words = std::vector<std::string>;

/// In the order of first appearance.
template <class Items, class Word = std::identity>
Words distinct(const Items& items, Word word_of = {}) {
  Words words;
  for (const auto& item : items) {
    const std::string word = std::invoke(word_of, item);
    if (std::ranges::count(words, word) == 0) words.push_back(word);
  }
  return words;
}

/// Axes expand to every combination, so a filter must exclude those that O2 would not run: a test in the other pattern,
/// and a granule that differs from the element. Returns nullopt if there are none.
std::optional<std::string> filter_of(const Request& request) {
  const Words elements = distinct(request.elements);
  const Words patterns = distinct(request.tests, &Test::pattern);
  const Words operations = distinct(request.tests, &Test::operation);
  bool needed = false;
  Words wanted;
  for (const std::string& pattern : patterns) {
    std::vector<Test> tests = request.tests;
    std::erase_if(tests, [&](const Test& test) { return test.pattern != pattern; });
    const Words own = distinct(tests, &Test::operation);
    wanted.push_back(fmt::format("test:({})/.*pattern:{}/", join(own, "|"), pattern));
    needed = needed || own.size() != operations.size();
    if (pattern == "random" && elements.size() > 1) {
      const auto alike = [](const std::string& bytes) { return fmt::format("{0}/element:{0}", bytes); };
      wanted.back() += fmt::format("granule:({})/", join(distinct(elements, alike), "|"));
      needed = true;
    }
  }
  return needed ? std::optional{join(wanted, "|")} : std::nullopt;
}

}  // namespace

std::vector<std::string> run_arguments(const Request& request) {
  Words arguments;
  const auto add = [&](const char* option, const auto& value) {
    arguments.insert(arguments.end(), {option, fmt::to_string(value)});
  };
  const auto add_list = [&](const char* option, const Words& words) { add(option, join(distinct(words), ",")); };

  if (request.device != 0) add("--device", fmt::format("auto:{}", request.device));
  add_list("--test", distinct(request.tests, &Test::operation));
  if (std::ranges::count(request.tests, "random", &Test::pattern) != 0) {
    add_list("--pattern", distinct(request.tests, &Test::pattern));
    // O2 scatters single elements.
    add_list("--granule", request.elements);
  }
  add_list("--mode", request.modes);
  if (std::ranges::count(request.modes, "concurrent") != 0) add("--streams", request.streams);
  add_list("--element", request.elements);
  add_list("--blocks", request.blocks);
  add("--threads", request.threads);
  if (request.chunks.empty()) {
    add("--segment-size", format_size(request.chunk_bytes));
  } else {
    add("--segments", format_segments(request.chunks));
  }
  if (request.share_of_free_memory) add("--scratch", fmt::format("{:.10g}%", 100 * *request.share_of_free_memory));
  add("--launches", request.launches);
  add("--samples", 1);
  if (request.runs != 1) add("--benchmark_repetitions", request.runs);
  if (const auto filter = filter_of(request)) add("--regex", *filter);
  if (request.outfile) add("--output", *request.outfile + (request.outfile->ends_with(".json") ? "" : ".json"));
  return arguments;
}

}  // namespace scratchmark::o2
