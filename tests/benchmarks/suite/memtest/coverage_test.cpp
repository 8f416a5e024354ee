#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "benchmarks/suite/memtest/tester.hpp"
#include "tests/support/rig.hpp"
#include "tests/support/simulated_memory.hpp"

// The product's schedule, tester and kernels on simulated memory, with one planted fault in each pass.
namespace scratchmark::test {
namespace {

using Kind = MemoryFault::Kind;
using memtest::line_bytes;
using memtest::Step;
using testing::ElementsAre;

/// A prime, so that the halves differ, no split is even, and the top address bit is set in only five lines.
constexpr std::uint64_t lines = 37;
constexpr std::uint64_t bytes = lines * line_bytes;
/// A tile of two lines.
constexpr std::uint32_t threads = 8;
constexpr std::uint32_t line_cells = line_bytes * 8;

MemoryCell cell_in(std::uint64_t line, std::uint64_t cell) {
  return {(line * line_bytes) + (cell / 64 * 8), static_cast<std::uint32_t>(cell % 64)};
}

class MemtestCoverage : public testing::Test {
 protected:
  /// One pass with new data, and with the blocks in one of the three orders.
  MemoryTest pass_with(std::vector<MemoryFault> faults) {
    memory.reset(std::move(faults), order.value_or(static_cast<BlockOrder>(random() % 3)), random());
    workspace.begin_case(bytes, 0);
    std::vector<Step> steps = memtest::steps_of_pass(geometry, random());
    change_steps(steps);
    memtest::Tester tester{workspace, geometry, threads, [&] { memory.pause(); }};
    tester.run_pass(steps);
    tester.require_all_launches();
    return tester.findings();
  }

  /// The test must name the victim's word and bit, and nothing else.
  testing::AssertionResult locates(const MemoryFault& fault) {
    const MemoryTest found = pass_with({fault});
    if (found.words.size() == 1 && found.words[0].offset == fault.victim.offset && found.bits.size() == 1 &&
        found.bits[0].bit == fault.victim.bit) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << found.words.size() << " wrong words for " << to_string(fault);
  }

  MemoryCell any_cell_in(std::uint64_t line) { return cell_in(line, random() % line_cells); }
  bool any_value() { return random() % 2 == 0; }

  /// Both ways round: the aggressor lies below the victim in half of them.
  template <class Visit>
  static void each_pair_of_lines(Visit visit) {
    for (std::uint64_t pair = 0; pair < lines * lines && !HasFatalFailure(); ++pair) {
      if (pair / lines != pair % lines) visit(pair / lines, pair % lines);
    }
  }

  static memtest::Geometry product_geometry() {
    DeviceInfo device = h100();
    device.last_level_cache_bytes = SimulatedMemory::cache_bytes;
    return memtest::geometry_for(device, bytes, threads);
  }

  Rig rig;
  SimulatedMemory memory{rig.open(rig.info()), bytes};
  Workspace workspace{memory};
  memtest::Geometry geometry = product_geometry();
  std::optional<BlockOrder> order;
  std::function<void(std::vector<Step>&)> change_steps = [](std::vector<Step>&) {};
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

TEST_F(MemtestCoverage, SoundMemoryPassesWithNoReadFromTheCache) {
  ASSERT_TRUE(geometry.defeats_caches());
  for (const BlockOrder one : {BlockOrder::ascending, BlockOrder::descending, BlockOrder::shuffled}) {
    order = one;
    EXPECT_EQ(pass_with({}), MemoryTest{.passes = 1});
    EXPECT_EQ(memory.cached_reads(), 0U);
  }
}

TEST_F(MemtestCoverage, StuckBitsFailedTransitionsAndLeaksAreFoundInEveryLine) {
  for (const Kind kind : {Kind::stuck, Kind::transition, Kind::retention}) {
    for (const bool value : {false, true}) {
      for (std::uint64_t line = 0; line < lines; ++line) ASSERT_TRUE(locates({kind, any_cell_in(line), value}));
      ASSERT_TRUE(locates({kind, cell_in(0, 0), value}));
      ASSERT_TRUE(locates({kind, cell_in(lines - 1, line_cells - 1), value}));
    }
  }
}

TEST_F(MemtestCoverage, AliasedAddressesAreFoundBetweenAnyTwoLinesAndWithinOne) {
  const auto finds = [&](const MemoryFault& fault) {
    const MemoryTest found = pass_with({fault});
    ASSERT_FALSE(found.words.empty()) << to_string(fault);
    for (const WrongWord& word : found.words) {
      ASSERT_THAT(word.offset, testing::AnyOf(fault.victim.offset, fault.aggressor.offset)) << to_string(fault);
    }
  };
  for (const Kind kind : {Kind::alias, Kind::double_write}) {
    each_pair_of_lines([&](std::uint64_t one, std::uint64_t other) {
      finds({.kind = kind, .victim = any_cell_in(one), .aggressor = any_cell_in(other)});
    });
    for (std::uint64_t word = 1; word < line_bytes / 8; ++word) {
      finds({.kind = kind, .victim = cell_in(3, 0), .aggressor = cell_in(3, word * 64)});
      finds({.kind = kind, .victim = cell_in(3, word * 64), .aggressor = cell_in(3, 0)});
    }
  }
}

// The hardest kind: it shows only for one direction of change, one value of the victim, and one order of the two.
TEST_F(MemtestCoverage, IdempotentCouplingIsFoundBetweenAnyTwoLines) {
  each_pair_of_lines([&](std::uint64_t one, std::uint64_t other) {
    for (const bool value : {false, true}) {
      for (const bool trigger : {false, true}) {
        ASSERT_TRUE(locates({Kind::idempotent_coupling, any_cell_in(one), value, any_cell_in(other), trigger}));
      }
    }
  });
}

TEST_F(MemtestCoverage, InversionAndStateCouplingAreFoundBetweenAnyTwoLines) {
  for (const Kind kind : {Kind::inversion_coupling, Kind::state_coupling}) {
    each_pair_of_lines([&](std::uint64_t one, std::uint64_t other) {
      ASSERT_TRUE(locates({kind, any_cell_in(one), any_value(), any_cell_in(other), any_value()}));
    });
  }
}

TEST_F(MemtestCoverage, TheBackgroundsFindStateCouplingWithinALine) {
  change_steps = [](std::vector<Step>& steps) {
    std::erase_if(steps, [](const Step& step) { return step.test != memtest::test::background; });
  };
  // Cells whose numbers differ in one bit are told apart by only one background.
  for (std::uint32_t distance = 1; distance < line_cells; distance *= 2) {
    for (std::uint32_t variant = 0; variant < 16; ++variant) {
      const std::uint64_t line = random() % lines;
      const std::uint64_t cell = random() % line_cells;
      ASSERT_TRUE(locates({Kind::state_coupling, cell_in(line, cell), variant % 2 == 0, cell_in(line, cell ^ distance),
                           variant % 4 < 2}));
    }
  }
}

TEST_F(MemtestCoverage, OneFaultDoesNotHideAnother) {
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::uint64_t> line(lines);
    std::iota(line.begin(), line.end(), 0U);
    std::ranges::shuffle(line, random);
    const std::vector<MemoryFault> faults{
        {Kind::stuck, any_cell_in(line[0]), any_value()},
        {Kind::transition, any_cell_in(line[1]), any_value()},
        {Kind::retention, any_cell_in(line[2]), any_value()},
        {Kind::idempotent_coupling, any_cell_in(line[3]), any_value(), any_cell_in(line[4]), any_value()}};
    std::vector<std::uint64_t> victims;
    victims.reserve(faults.size());
    for (const MemoryFault& fault : faults) victims.push_back(fault.victim.offset);
    std::vector<std::uint64_t> named;
    for (const WrongWord& word : pass_with(faults).words) named.push_back(word.offset);
    ASSERT_THAT(named, testing::UnorderedElementsAreArray(victims));
  }
}

TEST_F(MemtestCoverage, TheSecondReadingTellsAWrongCellFromAWrongRead) {
  const MemoryCell cell{0x498, 3};
  // The first test puts its own offset in each word.
  const WrongWord misread{.offset = 0x498,
                          .expected = 0x498,
                          .found = 0x490,
                          .second_reading = 0x498,
                          .test = "address",
                          .pass = 1,
                          .errors = 1};
  EXPECT_THAT(pass_with({{Kind::misread, cell}}).words, ElementsAre(misread));

  const MemoryTest stuck = pass_with({{Kind::stuck, cell, false}});
  ASSERT_EQ(stuck.words.size(), 1U);
  EXPECT_EQ(stuck.words[0].second_reading, 0x490U);
  EXPECT_GT(stuck.errors, 20U);
  EXPECT_EQ(stuck.words[0].errors, stuck.errors);
  EXPECT_THAT(stuck.bits, ElementsAre(BitErrors{3, stuck.errors}));
  EXPECT_THAT(stuck.segments, ElementsAre(SegmentErrors{2, 0x400, 0x200, stuck.errors}));

  for (const bool value : {false, true}) {
    const MemoryTest leak = pass_with({{Kind::retention, cell, value}});
    ASSERT_EQ(leak.words.size(), 1U);
    EXPECT_EQ(leak.words[0].test, "retention");
    EXPECT_EQ(leak.words[0].second_reading, leak.words[0].found);
    EXPECT_EQ(leak.errors, 1U);
  }
}

// The rest shows that the simulation is hard enough: without each part of the design, it gets past the test.

TEST_F(MemtestCoverage, WithoutEvictionReadsComeFromTheCache) {
  geometry.eviction_bytes = line_bytes;
  pass_with({});
  EXPECT_GT(memory.cached_reads(), 0U);
}

TEST_F(MemtestCoverage, WithoutAnyOneSplitSomeCouplingIsMissed) {
  order = BlockOrder::ascending;
  for (const std::uint32_t bit : memtest::split_bits(geometry)) {
    change_steps = [&](std::vector<Step>& steps) {
      std::erase_if(steps, [&](const Step& step) { return step.split_bit == bit; });
    };
    int missed = 0;
    for (int trial = 0; trial < 100 && missed == 0; ++trial) {
      const MemoryFault fault{Kind::idempotent_coupling, any_cell_in((std::uint64_t{1} << bit) / line_bytes),
                              any_value(), any_cell_in(0), any_value()};
      missed += pass_with({fault}).words.empty() ? 1 : 0;
    }
    EXPECT_GT(missed, 0) << bit;
  }
}

TEST_F(MemtestCoverage, WithoutThePausesALeakIsMissed) {
  change_steps = [](std::vector<Step>& steps) {
    for (Step& step : steps) step.after_pause = false;
  };
  EXPECT_FALSE(locates({Kind::retention, cell_in(5, 5), true}));
}

}  // namespace
}  // namespace scratchmark::test
