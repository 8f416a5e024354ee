#include "tools/results/memory_test_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "common/text.hpp"
#include "common/units.hpp"

namespace scratchmark {
namespace {

constexpr std::size_t max_listed_places = 8;

std::string describe_ecc(const MemoryTest& test) {
  if (!test.ecc_corrected && !test.ecc_uncorrected) return "ECC counters: not available";
  const auto rise = [](const std::optional<std::uint64_t>& count) {
    return count ? fmt::format("+{}", *count) : "unknown";
  };
  return fmt::format("ECC counters: corrected {}, uncorrected {}", rise(test.ecc_corrected),
                     rise(test.ecc_uncorrected));
}

/// The places with the most errors come first.
template <class Place, class Name>
std::string describe_places(std::vector<Place> places, Name name) {
  std::ranges::stable_sort(places, std::ranges::greater{}, &Place::errors);
  std::vector<std::string> parts;
  for (const Place& place : std::span{places}.first(std::min(places.size(), max_listed_places))) {
    parts.push_back(fmt::format("{} in {}", place.errors, name(place)));
  }
  if (places.size() > parts.size()) parts.push_back(fmt::format("and some in {} more", places.size() - parts.size()));
  return join(parts, ", ");
}

std::string name_wrong_bits(const WrongWord& word) {
  const std::uint64_t wrong = word.expected ^ word.found;
  if (!std::has_single_bit(wrong)) return counted(static_cast<std::size_t>(std::popcount(wrong)), "wrong bit");
  return fmt::format("bit {} read as {}", std::countr_zero(wrong), (word.found & wrong) == 0 ? 0 : 1);
}

std::string describe_second_reading(const WrongWord& word) {
  if (!word.second_reading) return "not read again";
  const std::uint64_t again = *word.second_reading;
  if (again == word.expected) return "second reading right";
  return again == word.found ? "second reading the same" : fmt::format("second reading {:#018x}", again);
}

}  // namespace

std::string summarise_memory_test(const Result& result) {
  if (!result.memory_test) return {};
  const MemoryTest& test = *result.memory_test;
  std::string text = test.errors == 0 && test.words.empty() ? "no errors" : counted(test.errors, "error");
  if (const auto bytes = result.resolved.get("tested_bytes").count()) {
    text += fmt::format(" in {}", format_rounded_size(*bytes));
  }
  if (const auto share = result.resolved.get("share_of_free").number()) {
    // Rounded down, so that it never claims more than was tested.
    const double percent = std::floor(*share * 1000) / 10;
    text += percent == 0 ? " (under 0.1% of free memory)" : fmt::format(" ({:.1f}% of free memory)", percent);
  }
  return fmt::format("{}, {} {}{}", text, test.passes, test.passes == 1 ? "pass" : "passes",
                     test.stopped_early ? ", stopped early" : "");
}

std::vector<std::string> describe_memory_test(const Result& result, std::size_t max_words) {
  if (!result.memory_test) return {};
  const MemoryTest& test = *result.memory_test;
  std::vector<std::string> lines{fmt::format("Memory test: {}", summarise_memory_test(result)), describe_ecc(test)};
  if (!test.bits.empty()) {
    const auto name = [](const BitErrors& one) { return fmt::format("bit {}", one.bit); };
    lines.push_back(fmt::format("By bit: {}", describe_places(test.bits, name)));
  }
  if (!test.segments.empty()) {
    const auto name = [](const SegmentErrors& one) {
      return fmt::format("#{} ({} at {:#x})", one.index, format_size(one.size), one.offset);
    };
    lines.push_back(fmt::format("By segment: {}", describe_places(test.segments, name)));
  }
  for (const WrongWord& word : std::span{test.words}.first(std::min(test.words.size(), max_words))) {
    lines.push_back(fmt::format("Offset {:#x}: {} in the {} test of pass {}, {} in all", word.offset,
                                name_wrong_bits(word), word.test, word.pass, counted(word.errors, "error")));
    lines.push_back(fmt::format("  expected {:#018x}, found {:#018x}, {}", word.expected, word.found,
                                describe_second_reading(word)));
  }
  if (test.words.size() > max_words) {
    lines.push_back(fmt::format("The result file lists {}", counted(test.words.size() - max_words, "more word")));
  }
  return lines;
}

}  // namespace scratchmark
