#include "tools/measure/check/checker.hpp"

#include <gmock/gmock.h>

#include <future>
#include <latch>

#include "backends/forwarding_device.hpp"
#include "benchmarks/suite/catalogue.hpp"
#include "common/units.hpp"
#include "tests/support/scoped_variable.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/measure/check/check_report.hpp"

// Nodes of several devices, each of them the host with a script for its faults.
namespace scratchmark::check {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// What happens to a device during its copy. Readings count from 1.
struct Script {
  std::function<bool(int reading)> is_slow = [](int) { return false; };
  std::function<bool(int reading)> copies_nothing = [](int) { return false; };
  std::function<void()> on_opening = [] {};
};

/// A pass over its 1 MiB takes 5 ms, or twice that when it is slow.
class ScriptedDevice final : public ForwardingDevice {
 public:
  ScriptedDevice(std::unique_ptr<Device> inner, const Script& script)
      : ForwardingDevice{std::move(inner)}, script_{script} {}

  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
    if (kernel.name.starts_with("check_")) copying_ = false;
    const bool is_copy = kernel.name.starts_with("copy_");
    if (is_copy && !std::exchange(copying_, true)) ++reading_;
    if (!is_copy || !script_.copies_nothing(reading_)) ForwardingDevice::launch(stream, kernel, grid, arguments);
  }
  double seconds_between(Event /*start*/, Event /*stop*/) override {
    return copying_ && script_.is_slow(reading_) ? 10e-3 : 5e-3;
  }

 private:
  const Script& script_;
  bool copying_ = false;
  int reading_ = 0;
};

class ScriptedNode final : public Backend {
 public:
  explicit ScriptedNode(std::vector<Script> scripts) : scripts_{std::move(scripts)} {
    options_.add("min", "copy=0.2GB/s");
  }

  [[nodiscard]] std::string name() const override { return "test"; }
  Discovery discover() override { return {}; }
  std::unique_ptr<Device> open(const DeviceInfo& info) override {
    const Script& script = scripts_.at(static_cast<std::size_t>(info.ordinal));
    script.on_opening();
    return std::make_unique<ScriptedDevice>(backends_.back()->open(host_), script);
  }

  /// Calls `meanwhile` from another thread while the check runs.
  NodeCheck check(const std::function<void(const Checker&)>& meanwhile = [](const Checker&) {}) {
    std::vector<ChosenDevice> devices(scripts_.size(), {this, host_, {}});
    for (int ordinal = 0; ChosenDevice& device : devices) {
      device.info.backend = name();
      device.info.ordinal = ordinal++;
      device.info.last_level_cache_bytes = 0;
      disguise(device.info);
    }
    const AxisSchema schema{built_in_benchmarks()};
    const Floors floors{options_, schema};
    const TargetSettings settings{{.kind = ScratchRequest::Kind::bytes, .bytes = MiB}, {}, {}};
    NodeCheck node{.run = {}, .discovered = true};
    for (const ChosenDevice& device : devices) node.devices.push_back({to_record(device.info)});
    Checker checker{node, settings};
    const auto watcher = std::async(std::launch::async, meanwhile, std::cref(checker));
    checker.check_in_parallel(
        devices, select_cases(built_in_benchmarks(), check_request(floors.tests()), {&host_, 1}).cases, floors);
    watcher.wait();
    return checker.so_far();
  }

  std::function<void(DeviceInfo&)> disguise = [](DeviceInfo&) {};

 private:
  std::vector<Script> scripts_;
  Options options_;
  Backends backends_ = all_backends();
  DeviceInfo host_ = backends_.back()->discover().devices.front();
};

std::vector<Health> verdicts_of(const NodeCheck& node) {
  std::vector<Health> verdicts;
  for (const Diagnosis& one : diagnose(node)) verdicts.push_back(one.health);
  return verdicts;
}

TEST(Checker, ADeviceThatIsSlowOncePassesAndBothReadingsAreKept) {
  const NodeCheck node = ScriptedNode{{{.is_slow = [](int reading) { return reading == 1; }}}}.check();
  EXPECT_THAT(summary_of(node), HasSubstr("test:0 passed on its second reading"));
  const ResultFile file = result_file_of(node);
  EXPECT_EQ(exit_code_of(file), ExitCode::fine);
  ASSERT_EQ(file.results.size(), 4);
  EXPECT_FALSE(file.results[0].secondary_metrics.contains("first_reading_gbps"));
  EXPECT_DOUBLE_EQ(file.results[2].secondary_metrics.get("first_reading_gbps").number().value_or(0), 0.1048576);
  EXPECT_DOUBLE_EQ(file.results[2].secondary_metrics.get("second_reading_gbps").number().value_or(0), 0.2097152);
  EXPECT_DOUBLE_EQ(file.results[2].value.value_or(0), 0.2097152);
}

TEST(Checker, OnlyTheDeviceThatIsSlowTwiceFails) {
  const NodeCheck node = ScriptedNode{{{}, {.is_slow = [](int) { return true; }}, {}}}.check();
  EXPECT_EQ(summary_of(node), "test:1 is slow: copy gave 0.105 and 0.105 GB/s, below the 0.2 of --min; 2 devices fine");
  EXPECT_EQ(exit_code_of(result_file_of(node)), ExitCode::bad_verdict);
}

TEST(Checker, WrongDataFailsEvenIfItDoesNotComeAgain) {
  const NodeCheck node = ScriptedNode{{{.copies_nothing = [](int reading) { return reading == 1; }}}}.check();
  EXPECT_THAT(summary_of(node), HasSubstr("test:0 gave wrong data in 1 of 2 readings of copy"));
  const ResultFile file = result_file_of(node);
  EXPECT_TRUE(file.results.at(2).wrong_data);
  EXPECT_TRUE(file.results.at(2).secondary_metrics.get("second_reading_gbps").number());
}

TEST(Checker, EightDevicesAreCheckedSideBySide) {
  // Taken in turn, the first would wait here for ever.
  std::latch all_opening{8};
  const Script script{.on_opening = [&] { all_opening.arrive_and_wait(); }};
  EXPECT_THAT(summary_of(ScriptedNode{std::vector(8, script)}.check()), HasSubstr("8 devices verified; lowest read"));
}

TEST(Checker, AHungDeviceHoldsUpNoOther) {
  std::latch released{1};
  ScriptedNode{{{.on_opening = [&] { released.wait(); }}, {}}}.check([&](const Checker& checker) {
    NodeCheck node;
    while (node.devices.empty() || !node.devices.back().finished) node = checker.so_far();
    node.out_of_time = true;
    EXPECT_THAT(verdicts_of(node), ElementsAre(Health::hung, Health::fine));
    released.count_down();
  });
}

TEST(Checker, ADeviceThatCannotBeOpenedIsNotMeasured) {
  const NodeCheck node = ScriptedNode{{{}, {.on_opening = [] { throw MeasurementError("it is lost"); }}}}.check();
  EXPECT_THAT(verdicts_of(node), ElementsAre(Health::not_measured, Health::fine));
  EXPECT_THAT(summary_of(node), HasSubstr("it is lost"));
  EXPECT_EQ(exit_code_of(result_file_of(node)), ExitCode::not_measured);
}

/// Devices that pose as the partitions of one AMD GPU.
class CheckerOnPartitions : public testing::Test {
 protected:
  CheckerOnPartitions() {
    root.write("sys/class/kfd/kfd/topology/nodes/1/gpu_id", "7");
    root.write("sys/class/kfd/kfd/topology/nodes/1/properties", "location_id 259");
  }

  static NodeCheck check(std::vector<Script> scripts) {
    ScriptedNode node{std::move(scripts)};
    node.disguise = [](DeviceInfo& info) {
      info.backend = "hip";
      info.pci_address = "0000:01:00.0";
      info.details.set("partition", "CPX/NPS1");
    };
    return node.check();
  }

  test::TemporaryFolder root;
  test::ScopedVariable system{"SCRATCHMARK_SYSTEM_ROOT", root.path()};
};

TEST_F(CheckerOnPartitions, TheCheckOfOneIsNoJobToTheOthers) {
  const auto take_memory = [&] { root.write("sys/bus/pci/devices/0000:01:00.0/mem_info_vram_used", "9000000000"); };
  EXPECT_THAT(summary_of(check(std::vector(8, Script{.on_opening = take_memory}))), HasSubstr("8 devices verified"));
}

TEST_F(CheckerOnPartitions, AJobThatStartsDuringTheCheckExplainsItsFailure) {
  const auto lose_the_race = [&] {
    root.write("sys/class/kfd/kfd/proc/0/vram_7", "9000000000");
    throw MeasurementError("out of memory");
  };
  EXPECT_THAT(verdicts_of(check({{.on_opening = lose_the_race}})), ElementsAre(Health::in_use));
}

TEST(Checker, WrongDataInTheQuickSearchFails) {
  ScriptedNode node{{{.copies_nothing = [](int reading) { return reading == 2; }}}};
  node.disguise = [](DeviceInfo& info) { info.last_level_cache_bytes = 4 * KiB; };
  const NodeCheck checked = node.check();
  EXPECT_THAT(verdicts_of(checked), ElementsAre(Health::wrong_data));
  EXPECT_THAT(result_file_of(checked).results.back().name, HasSubstr("policy:candidate"));
}

}  // namespace
}  // namespace scratchmark::check
