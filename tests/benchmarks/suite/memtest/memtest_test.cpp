#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <set>

#include "benchmarks/suite/memtest/tester.hpp"
#include "common/figures.hpp"
#include "tests/support/rig.hpp"
#include "tests/support/scoped_variable.hpp"
#include "tests/support/simulated_memory.hpp"
#include "tests/support/temporary_folder.hpp"

// The benchmark around the tester: how much it takes, how often it runs, and what its result holds.
namespace scratchmark::test {
namespace {

using Kind = MemoryFault::Kind;
using testing::Each;
using testing::Field;
using testing::HasSubstr;

double share_of(const Fields& resolved) { return resolved.get("share_of_free").number().value_or(0); }

TEST(MemtestSize, IsOver99PercentOfADiscreteGpuOfAnySize) {
  for (const std::uint64_t free_bytes : {GiB + 1, (4 * GiB) - 12345, (79 * GiB) + 777, 288 * GiB}) {
    const Description plan = describe("memtest", {.device = h100(), .free_bytes = free_bytes});
    EXPECT_GE(share_of(plan.resolved), 0.99) << free_bytes;
    EXPECT_LE(plan.scratch_bytes, free_bytes - (8 * MiB));
    EXPECT_EQ(plan.scratch_bytes % (2 * MiB), 0U);
    EXPECT_EQ(plan.resolved.get("tested_bytes").count(), plan.scratch_bytes);
    EXPECT_EQ(plan.resolved.get("pause_ms").count(), 1000U);
    EXPECT_THAT(plan.flags, testing::IsEmpty());
  }
}

TEST(MemtestSize, LeavesRoomForADisplayAndForTheHost) {
  DeviceInfo device = h100();
  device.kills_long_kernels = true;
  EXPECT_EQ(describe("memtest", idle(device)).scratch_bytes, 72 * GiB);
  device = h100();
  device.integrated = true;
  const Description integrated = describe("memtest", idle(device));
  EXPECT_EQ(integrated.scratch_bytes, 512 * MiB);
  EXPECT_THAT(integrated.flags, testing::IsEmpty());
  EXPECT_THROW(describe("memtest size=41GiB", idle(device)), Unsupported);
}

TEST(MemtestSize, ObeysTheScratchAndTheAxis) {
  Target target = idle(h100());
  EXPECT_EQ(describe("memtest size=79GiB", target).scratch_bytes, 79 * GiB);
  EXPECT_THROW(describe("memtest size=80GiB", target), Unsupported);
  target.scratch = parse_scratch("1000000000");
  EXPECT_EQ(describe("memtest", target).scratch_bytes, 1'000'000'000U);
  EXPECT_EQ(describe("memtest size=5000", target).scratch_bytes, 4992U);
  EXPECT_THROW(describe("memtest size=1GiB", target), Unsupported);
  target.scratch = parse_scratch("100");
  EXPECT_THROW(describe("memtest", target), Unsupported);
}

TEST(MemtestSize, IsFlaggedWhereItsHalvesCannotEvictEachOther) {
  EXPECT_THAT(describe("memtest size=399MiB", idle(h100())).flags, testing::ElementsAre(flag::cached));
  EXPECT_THAT(describe("memtest size=400MiB", idle(h100())).flags, testing::IsEmpty());
}

/// The host, posing as a small GPU whose driver offers more than it gives.
class TightDevice final : public ForwardingDevice {
 public:
  struct State {
    std::uint64_t free_bytes = 24 * MiB;
    std::uint64_t max_allocation = 24 * MiB;
    std::uint64_t largest_held = 0;
  };

  TightDevice(std::unique_ptr<Device> inner, State& state) : ForwardingDevice{std::move(inner)}, state_{state} {}

  std::uint64_t free_memory() override { return state_.free_bytes; }

  Address allocate(Memory memory, std::uint64_t bytes) override {
    if (bytes > std::min(state_.free_bytes, state_.max_allocation)) throw MeasurementError("out of memory");
    state_.free_bytes -= bytes;
    state_.largest_held = std::max(state_.largest_held, bytes);
    return ForwardingDevice::allocate(memory, bytes);
  }

  void release(Memory memory, Address address, std::uint64_t bytes) noexcept override {
    state_.free_bytes += bytes;
    ForwardingDevice::release(memory, address, bytes);
  }

 private:
  State& state_;
};

class MemtestAllocation : public testing::Test {
 protected:
  TightDevice::State state;
  Rig rig{false, [this](auto inner) { return std::make_unique<TightDevice>(std::move(inner), state); }};
};

TEST_F(MemtestAllocation, TakesALittleLessFromADriverThatRefusesAndNeverMuchLess) {
  state = {.free_bytes = 1024 * MiB, .max_allocation = 1024 * MiB};
  const std::unique_ptr<Device> device = rig.open(rig.info());
  const auto take = [&] {
    Workspace workspace{*device};
    workspace.begin_case(500 * MiB, 1);
    return workspace.take_nearly_all(1000 * MiB);
  };
  EXPECT_EQ(take(), 1000 * MiB);
  state.max_allocation = 995 * MiB;
  EXPECT_EQ(take(), 994 * MiB);
  state.max_allocation = 900 * MiB;
  EXPECT_EQ(take(), 900 * MiB);
  state.max_allocation = 899 * MiB;
  EXPECT_THAT(take, testing::ThrowsMessage<MeasurementError>(HasSubstr("nor nine tenths of it: out of memory")));

  // Another process has come since the plan was made.
  state = {.free_bytes = 950 * MiB, .max_allocation = 1024 * MiB};
  EXPECT_EQ(take(), 946 * MiB);
  state.free_bytes = 800 * MiB;
  EXPECT_THAT(take, testing::ThrowsMessage<MeasurementError>(HasSubstr("is free now")));
}

TEST_F(MemtestAllocation, GrowsTheScratchOnlyWhenItsTurnComesAndReportsWhatItGot) {
  state = {.free_bytes = (24 * MiB) + (512 * KiB), .max_allocation = 22 * MiB};
  DeviceInfo discrete = rig.info();
  discrete.integrated = false;
  DeviceRunner runner{rig, {.device = discrete}};
  const Case memtest = cases_from("memtest pause-ms=0", discrete).front();
  const Case other = cases_from("bandwidth test=write segments=0:4MiB", discrete).front();
  for (const Case& one : {other, memtest}) runner.expect_scratch(runner.scratch_for(one));
  EXPECT_EQ(runner.preview(memtest).scratch_bytes, 24 * MiB);

  EXPECT_TRUE(runner.measure(other, brief_rules).verified);
  EXPECT_EQ(state.largest_held, 4 * MiB);
  // As if the first case had used none of the headroom.
  state.free_bytes += 2 * MiB;
  const Result result = runner.measure(memtest, {});
  ASSERT_TRUE(result.verified) << result.reason.value_or("");
  EXPECT_EQ(result.resolved.get("tested_bytes").count(), 22 * MiB);
  EXPECT_EQ(result.resolved.get("footprint").count(), 22 * MiB);
  EXPECT_DOUBLE_EQ(share_of(result.resolved), 22 / 24.5);
  EXPECT_TRUE(runner.measure(other, brief_rules).verified);
}

using LaunchListener = std::function<void(const Kernel&, const kernels::MarchArgs&)>;

class WatchedDevice final : public ForwardingDevice {
 public:
  WatchedDevice(std::unique_ptr<Device> inner, const LaunchListener& listener)
      : ForwardingDevice{std::move(inner)}, listener_{listener} {}

  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
    kernels::MarchArgs args{};
    std::memcpy(&args, arguments.data(), std::min(sizeof args, arguments.size()));
    listener_(kernel, args);
    ForwardingDevice::launch(stream, kernel, grid, arguments);
  }

 private:
  const LaunchListener& listener_;
};

class MemtestCase : public testing::Test {
 protected:
  Result measure(const SamplingRules& rules = {}) {
    DeviceInfo device = rig.info();
    device.last_level_cache_bytes = SimulatedMemory::cache_bytes;
    DeviceRunner runner{rig, {.device = device, .scratch = parse_scratch(std::to_string(bytes))}};
    Result result = runner.measure(cases_from("memtest pause-ms=0", device).front(), rules);
    found = result.memory_test.value_or(MemoryTest{});
    return result;
  }

  std::uint64_t bytes = 32 * KiB;
  std::vector<MemoryFault> faults;
  LaunchListener on_launch = [](const Kernel&, const kernels::MarchArgs&) {};
  MemoryTest found;
  Rig rig{false, [this](std::unique_ptr<Device> inner) {
            auto memory = std::make_unique<SimulatedMemory>(std::move(inner), bytes);
            memory->reset(faults, BlockOrder::shuffled, 1);
            return std::make_unique<WatchedDevice>(std::move(memory), on_launch);
          }};
};

TEST_F(MemtestCase, RunsOnceUnlessAskedForMoreAndEachPassHasNewData) {
  std::set<std::uint64_t> seeds;
  on_launch = [&](const Kernel&, const kernels::MarchArgs& args) {
    if (args.pattern.random.multiplier != 0) seeds.insert(args.pattern.random.seed);
  };
  const auto passes_with = [&](const SamplingRules& rules) {
    seeds.clear();
    const Result result = measure(rules);
    EXPECT_TRUE(result.verified);
    EXPECT_EQ(found.passes, seeds.size());
    return found.passes;
  };
  EXPECT_EQ(passes_with({}), 1U);
  EXPECT_EQ(passes_with({.samples = 3, .launches = 2}), 6U);

  seeds.clear();
  on_launch = [&, note_seed = on_launch](const Kernel& kernel, const kernels::MarchArgs& args) {
    note_seed(kernel, args);
    if (seeds.size() == 3) throw MeasurementError("a third pass");
  };
  EXPECT_EQ(measure({.duration_seconds = 3600}).reason, "a third pass");
}

TEST_F(MemtestCase, CountsTheBytesThatItsMarchesMove) {
  std::uint64_t marched = 0;
  on_launch = [&](const Kernel& kernel, const kernels::MarchArgs& args) {
    if (kernel.name == "march_invert" && args.slice.upper_bits != 0) marched += args.slice.bytes();
  };
  const Result result = measure();
  EXPECT_EQ(result.bytes_read, marched);
  EXPECT_EQ(result.bytes_written, marched);
  EXPECT_DOUBLE_EQ(result.value.value_or(0), pass_rate(2 * marched, 1, result.pass_seconds.value_or(0)));
}

TEST_F(MemtestCase, FailsAsWrongDataAndKeepsEveryError) {
  faults = {{Kind::stuck, {0x7FF8, 63}, true}, {Kind::misread, {0x100, 0}}};
  const Result result = measure({.duration_seconds = 3600});
  EXPECT_TRUE(result.wrong_data && result.status == Status::failed && !result.value);
  EXPECT_EQ(result.reason, std::to_string(found.errors) + " memory errors, one at offset 0x100");
  EXPECT_THAT(found.words, testing::ElementsAre(Field(&WrongWord::offset, 0x100), Field(&WrongWord::offset, 0x7FF8)));
  EXPECT_EQ(found.passes, 1U);
  EXPECT_FALSE(found.stopped_early);
  EXPECT_EQ(result.resolved.get("tested_bytes").count(), bytes);
}

TEST_F(MemtestCase, StopsAtItsBoundAndStillNamesEveryDeadSegment) {
  bytes = 8 * MiB;
  faults = {{Kind::dead_tail, {5 * MiB}}};
  const Result result = measure();
  EXPECT_THAT(result.reason.value_or(""), testing::StartsWith("at least 300000 memory errors"));
  EXPECT_TRUE(found.stopped_early);
  EXPECT_EQ(found.words.size(), memtest::max_listed_words);
  EXPECT_THAT(found.words, Each(Field(&WrongWord::test, "address")));
  EXPECT_THAT(found.segments,
              testing::ElementsAre(SegmentErrors{5, 5 * MiB, MiB, 100'000}, SegmentErrors{6, 6 * MiB, MiB, 100'000},
                                   SegmentErrors{7, 7 * MiB, MiB, 100'000}));
}

TEST_F(MemtestCase, ErrorsOutlastADeviceThatFailsAfterThem) {
  on_launch = [](const Kernel&, const kernels::MarchArgs& args) {
    if (args.slice.upper_bits != 0) throw MeasurementError("uncorrectable ECC error");
  };
  const Result sound = measure();
  EXPECT_TRUE(sound.status == Status::failed && !sound.wrong_data && !sound.memory_test);

  faults = {{Kind::stuck, {8, 1}, true}};
  const Result result = measure();
  EXPECT_TRUE(result.wrong_data && found.stopped_early);
  EXPECT_THAT(result.reason.value_or(""), testing::EndsWith("one at offset 0x8; then uncorrectable ECC error"));
}

TEST_F(MemtestCase, ReportsTheRiseOfTheEccCountersWhetherItPassesOrFails) {
  const TemporaryFolder root;
  const ScopedVariable system{"SCRATCHMARK_SYSTEM_ROOT", root.path()};
  const auto set_counts = [&](const char* text) {
    root.write("sys/bus/pci/devices/0000:c3:00.0/ras/umc_err_count", text);
  };
  Target target = idle(mi355x());
  target.device.pci_address = "0000:c3:00.0";
  const Case chosen = cases_from("memtest size=32KiB", target.device).front();
  for (const bool fails : {false, true}) {
    if (fails) faults = {{Kind::stuck, {8, 1}, true}};
    const std::unique_ptr<Device> device = rig.open(rig.info());
    Workspace workspace{*device};
    workspace.begin_case(bytes, 1);
    const std::unique_ptr<Workload> workload = chosen.benchmark->plan(chosen, target);
    set_counts("ue: 2\nce: 40\n");
    workload->prepare(workspace);
    set_counts("ue: 3\nce: 47\n");
    Result result;
    if (fails) {
      EXPECT_THROW(workload->run(workspace, 1), WrongData);
      workload->report_wrong_data(result);
    } else {
      workload->run(workspace, 1);
      workload->verify(workspace);
      workload->report(result, {});
    }
    EXPECT_THAT(result.memory_test, testing::Optional(testing::AllOf(Field(&MemoryTest::ecc_corrected, 7U),
                                                                     Field(&MemoryTest::ecc_uncorrected, 1U))));
  }
}

/// Damages real memory before the first ordered launch of a march, so that a GPU runs its own code for errors.
class Vandal final : public ForwardingDevice {
 public:
  Vandal(std::unique_ptr<Device> inner, Segment damaged) : ForwardingDevice{std::move(inner)}, damaged_{damaged} {}

  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
    kernels::MarchArgs args{};
    std::memcpy(&args, arguments.data(), std::min(sizeof args, arguments.size()));
    if (args.slice.upper_bits != 0 && damaged_.size != 0) {
      std::vector<std::uint64_t> words(std::exchange(damaged_.size, 0) / sizeof(std::uint64_t));
      download(*this, std::as_writable_bytes(std::span{words}), args.base + damaged_.offset);
      for (std::uint64_t& word : words) word ^= std::uint64_t{1} << 37U;
      upload(*this, args.base + damaged_.offset, std::as_bytes(std::span{words}));
    }
    ForwardingDevice::launch(stream, kernel, grid, arguments);
  }

 private:
  Segment damaged_;
};

/// The parameter says whether to use a GPU.
class MemtestOnDevice : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!rig.has_device()) GTEST_SKIP() << "no GPU";
  }

  MemoryTest errors_from(Segment segment) {
    damaged = segment;
    DeviceRunner runner{rig, {.device = rig.info()}};
    const Result result = runner.measure(cases_from("memtest size=1MiB pause-ms=0", rig.info()).front(), {});
    EXPECT_TRUE(result.wrong_data) << result.reason.value_or("");
    return result.memory_test.value_or(MemoryTest{});
  }

  Segment damaged;
  Rig rig{GetParam(), [this](auto inner) { return std::make_unique<Vandal>(std::move(inner), damaged); }};
};

INSTANTIATE_TEST_SUITE_P(Host, MemtestOnDevice, testing::Values(false));
INSTANTIATE_TEST_SUITE_P(Gpu, MemtestOnDevice, testing::Values(true));

TEST_P(MemtestOnDevice, OneFlippedBitIsOneErrorWithItsReadings) {
  // Both words of an element, both rows of a tile, and the very end.
  for (const std::uint64_t offset : {std::uint64_t{0}, std::uint64_t{8}, (8 * KiB) + 16, MiB - 8}) {
    const MemoryTest found = errors_from({offset, 8});
    ASSERT_EQ(found.words.size(), 1U);
    const WrongWord& word = found.words.front();
    EXPECT_EQ(word.offset, offset);
    EXPECT_EQ(word.found, word.expected ^ (std::uint64_t{1} << 37U));
    EXPECT_EQ(word.second_reading, word.found);
    EXPECT_THAT(found.bits, testing::ElementsAre(BitErrors{37, 1}));
  }
}

TEST_P(MemtestOnDevice, ManyThreadsCountTheirErrorsExactly) {
  const MemoryTest found = errors_from({0, MiB});
  EXPECT_TRUE(found.stopped_early);
  EXPECT_EQ(found.words.size(), memtest::max_listed_words);
  EXPECT_THAT(found.bits, testing::ElementsAre(BitErrors{37, MiB / 8}));
  EXPECT_THAT(found.segments, testing::AllOf(testing::SizeIs(8), Each(Field(&SegmentErrors::errors, MiB / 64))));
}

TEST(MemtestRepetitions, AddUpTheirPassesAndTheirEccCounts) {
  const auto repetition = [](std::uint64_t corrected, std::optional<std::uint64_t> uncorrected) {
    return Result{.name = "memtest",
                  .benchmark = "memtest",
                  .device = "cuda:0",
                  .samples = {3000},
                  .memory_test = MemoryTest{.passes = 2, .ecc_corrected = corrected, .ecc_uncorrected = uncorrected}};
  };
  EXPECT_EQ(pool_repetitions({repetition(1, 0), repetition(6, std::nullopt)}).memory_test,
            (MemoryTest{.passes = 4, .ecc_corrected = 7}));
}

}  // namespace
}  // namespace scratchmark::test
