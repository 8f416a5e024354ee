#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "benchmarks/suite/memtest/march.hpp"

// The steps of one pass of the memory test and their launches, as plain values. docs/memtest.md gives the reasoning.
namespace scratchmark::memtest {

/// The largest cache line of any device. Caches write a line back as a whole, so no order holds within one.
inline constexpr std::uint32_t line_bits = 7;
inline constexpr std::uint64_t line_bytes = std::uint64_t{1} << line_bits;

namespace test {
inline constexpr std::string_view address = "address";
inline constexpr std::string_view background = "background";
inline constexpr std::string_view march = "march";
inline constexpr std::string_view retention = "retention";
}  // namespace test

enum class Action : std::uint8_t { fill, check, invert };

/// One action on every word: an element of a march.
struct Step {
  std::string_view test;
  Action action = Action::check;
  /// What a fill writes, and what the others expect to read.
  kernels::TestPattern pattern;
  /// The words with a zero in this bit of their offset come before those with a one.
  std::optional<std::uint32_t> split_bit{};
  /// Its launches run in the opposite order.
  bool descending = false;
  /// The memory is left alone for a while first.
  bool after_pause = false;
};

/// A part of a step. It lies within the lower or the upper half of the memory.
struct Launch {
  kernels::Slice slice;
  /// A range in the other half. Reading it first writes back what earlier launches left in the caches, and leaves
  /// nothing there that this one reads.
  kernels::Slice eviction;
};

struct Geometry {
  /// A multiple of line_bytes, and at least two lines.
  std::uint64_t bytes = 0;
  /// Reading so much displaces all that the caches hold.
  std::uint64_t eviction_bytes = 0;
  /// A multiple of line_bytes.
  std::uint64_t max_launch_bytes = 0;

  /// Where the upper half starts.
  [[nodiscard]] std::uint64_t middle() const { return bytes / line_bytes / 2 * line_bytes; }
  /// Otherwise the halves are too small to push each other out of the caches.
  [[nodiscard]] bool defeats_caches() const { return middle() >= eviction_bytes; }
};

/// The address bits by which the march is split. Any two lines in one half of the memory differ in one of them.
std::vector<std::uint32_t> split_bits(const Geometry& geometry);

/// The last step is a check, so it also says what the memory holds afterwards.
std::vector<Step> steps_of_pass(const Geometry& geometry, std::uint64_t seed);

/// In the order in which they must run. Together they hold every byte once.
std::vector<Launch> launches_of(const Step& step, const Geometry& geometry);

}  // namespace scratchmark::memtest
