#include "benchmarks/suite/memtest/schedule.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace scratchmark::memtest {
namespace {

using kernels::Slice;
using kernels::TestPattern;

constexpr std::uint64_t ones = ~std::uint64_t{0};

/// Solid, then stripes of 1, 2, 4 ... 512 bits. Any two bits of a line are equal in the first and differ in another.
std::vector<TestPattern> backgrounds() {
  std::vector<TestPattern> patterns{{}};
  for (std::uint32_t width = 1; width < 64; width *= 2) {
    const std::uint64_t stripes = ones / ((std::uint64_t{1} << width) + 1);
    patterns.push_back({.low = stripes, .high = stripes});
  }
  patterns.push_back({.low = ones});
  for (std::uint64_t bytes = sizeof(Wide); bytes < line_bytes; bytes *= 2) patterns.push_back({.stripe_bit = bytes});
  return patterns;
}

/// Of the bytes from `first` to `end`, those in whose offsets `bit` has this value.
Slice slice_of(std::uint64_t first, std::uint64_t end, std::uint32_t bit, std::uint64_t value) {
  const std::uint64_t run = std::uint64_t{1} << bit;
  const std::uint64_t set_bit = value * run;
  const auto bytes_below = [&](std::uint64_t offset) {
    return (offset / (2 * run) * run) + std::clamp(offset % (2 * run), set_bit, set_bit + run) - set_bit;
  };
  return {bytes_below(first), bytes_below(end), ~(run - 1), set_bit};
}

}  // namespace

std::vector<std::uint32_t> split_bits(const Geometry& geometry) {
  // Two offsets that differ in the top bit alone lie in different halves, and every step keeps those apart.
  const auto top_bit = static_cast<std::uint32_t>(std::bit_width(geometry.bytes - 1)) - 1;
  std::vector<std::uint32_t> bits;
  for (std::uint32_t bit = line_bits; bit < std::max(top_bit, line_bits + 1); ++bit) bits.push_back(bit);
  return bits;
}

std::vector<Step> steps_of_pass(const Geometry& geometry, std::uint64_t seed) {
  std::vector<Step> steps;
  const auto add_with_complement = [&](std::string_view name, const TestPattern& pattern) {
    steps.push_back({name, Action::fill, pattern});
    steps.push_back({name, Action::invert, pattern});
    steps.push_back({name, Action::check, pattern.complement()});
  };
  add_with_complement(test::address, {.address_mask = ones, .high = sizeof(std::uint64_t)});
  for (const TestPattern& background : backgrounds()) add_with_complement(test::background, background);

  // March C- for each bit. Each march's first element also serves as the last reading of the one before.
  const TestPattern data{.random = kernels::DataPattern::random(seed)};
  steps.push_back({test::march, Action::fill, data});
  for (const std::uint32_t bit : split_bits(geometry)) {
    for (const bool descending : {false, true}) {
      steps.push_back({test::march, Action::invert, data, bit, descending});
      steps.push_back({test::march, Action::invert, data.complement(), bit, descending});
    }
  }
  steps.push_back({test::march, Action::check, data});

  steps.push_back({.test = test::retention, .action = Action::invert, .pattern = data, .after_pause = true});
  steps.push_back(
      {.test = test::retention, .action = Action::check, .pattern = data.complement(), .after_pause = true});
  return steps;
}

std::vector<Launch> launches_of(const Step& step, const Geometry& geometry) {
  const std::array<std::uint64_t, 3> bounds{0, geometry.middle(), geometry.bytes};
  const std::uint64_t eviction_bytes = std::min(geometry.eviction_bytes, geometry.middle());
  std::vector<Launch> launches;
  for (std::uint64_t value = 0; value < (step.split_bit ? 2U : 1U); ++value) {
    for (const std::size_t half : {0U, 1U}) {
      const std::uint64_t first = bounds.at(half);
      const std::uint64_t end = bounds.at(half + 1);
      const std::uint64_t other_half = bounds.at(1 - half);
      Slice rest = step.split_bit ? slice_of(first, end, *step.split_bit, value) : Slice{first, end};
      while (rest.bytes() != 0) {
        Slice piece = rest;
        piece.end_position = piece.first_position + std::min(rest.bytes(), geometry.max_launch_bytes);
        rest.first_position = piece.end_position;
        launches.push_back({piece, {other_half, other_half + eviction_bytes}});
      }
    }
  }
  if (step.descending) std::ranges::reverse(launches);
  return launches;
}

}  // namespace scratchmark::memtest
