#include "benchmarks/suite/memtest/schedule.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "benchmarks/suite/memtest/tester.hpp"
#include "tests/support/property.hpp"
#include "tests/support/rig.hpp"

// What the simulation shows for a few lines must hold of the launches at any size.
namespace scratchmark::test {
namespace {

using memtest::Geometry;
using memtest::Launch;
using memtest::line_bytes;
using memtest::Step;

Geometry any_geometry() {
  const std::uint64_t lines = any_number(32, std::uint64_t{1} << any_number(5, 33));
  return memtest::geometry_for(any_number(0, 1) == 0 ? h100() : mi355x(), lines * line_bytes, kernels::march_threads);
}

std::uint64_t any_line(const Geometry& geometry) {
  return any_number(0, (geometry.bytes / line_bytes) - 1) * line_bytes;
}

/// By bisection over the kernels' own mapping, which rises with the position.
bool holds(const kernels::Slice& slice, std::uint64_t offset) {
  std::uint64_t low = slice.first_position;
  for (std::uint64_t high = slice.end_position; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (slice.offset_at(middle) < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low != slice.end_position && slice.offset_at(low) == offset;
}

std::ptrdiff_t turn_of(const std::vector<Launch>& launches, std::uint64_t offset) {
  return std::ranges::find_if(launches, [&](const Launch& one) { return holds(one.slice, offset); }) - launches.begin();
}

TEST(MemtestSchedule, EachStepTakesEveryByteOnceAndEvictsWithOthers) {
  check_property([] {
    const Geometry geometry = any_geometry();
    const std::vector<Step> steps = memtest::steps_of_pass(geometry, 1);
    const std::vector<Launch> launches = launches_of(steps[any_number(0, steps.size() - 1)], geometry);
    std::uint64_t total = 0;
    for (const auto& [slice, eviction] : launches) {
      total += slice.bytes();
      const std::uint64_t last = slice.offset_at(slice.end_position - 1);
      RC_ASSERT(last < geometry.bytes && eviction.end_position <= geometry.bytes);
      RC_ASSERT(last < eviction.first_position || slice.offset_at(slice.first_position) >= eviction.end_position);
      RC_ASSERT(!geometry.defeats_caches() || eviction.bytes() >= 200 * MiB);
    }
    RC_ASSERT(total == geometry.bytes);
    for (const std::uint64_t offset : {std::uint64_t{0}, any_line(geometry), geometry.bytes - 1}) {
      RC_ASSERT(std::ranges::count_if(launches, [&](const Launch& one) { return holds(one.slice, offset); }) == 1);
    }
  });
}

TEST(MemtestSchedule, AnyTwoLinesGoThroughAWholeMarchInSeparateLaunches) {
  check_property([] {
    const Geometry geometry = any_geometry();
    const std::uint64_t one = any_line(geometry);
    // Lines that differ in one bit have the fewest splits to tell them apart.
    const auto top_bit = static_cast<std::uint64_t>(std::bit_width(geometry.bytes - 1)) - 1;
    const std::uint64_t other = one ^ (std::uint64_t{1} << any_number(memtest::line_bits, top_bit));
    RC_PRE(other < geometry.bytes);
    std::string orders;
    for (const Step& step : memtest::steps_of_pass(geometry, 1)) {
      if (!step.split_bit) continue;
      const std::vector<Launch> launches = launches_of(step, geometry);
      const std::ptrdiff_t lead = turn_of(launches, std::max(one, other)) - turn_of(launches, std::min(one, other));
      orders += lead == 0 ? '=' : lead > 0 ? '<' : '>';  // NOLINT(readability-avoid-nested-conditional-operator)
    }
    RC_ASSERT(orders.find("<<>>") != std::string::npos);
  });
}

TEST(MemtestSchedule, NoLaunchPassesAmdsLimitOfThreads) {
  const Geometry geometry = memtest::geometry_for(mi355x(), 288 * GiB, kernels::march_threads);
  const std::vector<Launch> launches = launches_of(Step{}, geometry);
  EXPECT_GT(launches.size(), 2U);
  for (const Launch& one : launches) {
    EXPECT_LT(one.slice.bytes() / (kernels::march_unroll * sizeof(Wide)), std::uint64_t{1} << 32U);
  }
}

TEST(MemtestSchedule, EachWordHoldsItsOwnOffsetBeyondFourGiB) {
  const Step first = memtest::steps_of_pass({.bytes = 80 * GiB}, 1).front();
  const Wide element = first.pattern.at((79 * GiB) + 48);
  EXPECT_EQ(element.low, (79 * GiB) + 48);
  EXPECT_EQ(element.high, (79 * GiB) + 56);
}

}  // namespace
}  // namespace scratchmark::test
