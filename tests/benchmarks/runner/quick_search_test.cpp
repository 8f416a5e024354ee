#include "benchmarks/runner/quick_search.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "backends/forwarding_device.hpp"
#include "benchmarks/runner/run_cases.hpp"
#include "benchmarks/suite/catalogue.hpp"
#include "tests/support/rig.hpp"

namespace scratchmark::test {
namespace {

const TuningKey copy16{"copy", 16};
const LaunchShape usual{256, 1, "none"};
const LaunchShape for_mi300x{1024, 2, "streaming"};
const LaunchShape for_mi355x{512, 1, "streaming"};

TEST(QuickSearch, TriesTheShapesOfAmdsOwnTestForEveryKernel) {
  for (const char* kernel : {"read", "write", "copy", "stream-triad", "stream-dot"}) {
    const bool is_stream = std::string_view{kernel}.starts_with("stream");
    const TuningKey key{kernel, is_stream ? 8U : 16U};
    const Tunable& tunable = *benchmark_named(built_in_benchmarks(), is_stream ? "stream" : "bandwidth").tunable;
    EXPECT_THAT(candidate_shapes(tunable, mi355x(), key, usual), testing::IsSupersetOf({for_mi300x, for_mi355x}))
        << kernel;
  }
}

TEST(QuickSearch, TakesTheFirstOfShapesThatAreEquallyFast) {
  const std::vector shapes{usual, for_mi355x, for_mi300x};
  const auto pick = [&](std::vector<double> rates) {
    return pick_quickly(shapes, [&](const LaunchShape& shape) {
      return rates.at(static_cast<std::size_t>(std::ranges::find(shapes, shape) - shapes.begin()));
    });
  };
  EXPECT_EQ(pick({1000, 1004, 1002}), usual);
  EXPECT_EQ(pick({1000, 1097, 1100}), for_mi355x);
  EXPECT_EQ(pick({1000, 1050, 1100}), for_mi300x);
}

TEST(QuickSearch, IsNotMisledByClocksThatAreStillRising) {
  int trials = 0;
  const auto rate_of = [&](const LaunchShape& shape) {
    return (shape == for_mi355x ? 1100 : 1000) * (++trials <= 2 ? 0.5 : 1.0);
  };
  EXPECT_EQ(pick_quickly(std::vector{usual, for_mi355x, for_mi300x}, rate_of), for_mi355x);
}

/// The host as a GPU with a tiny cache, on which the MI300X's shape copies 10% faster than any other.
class UnmeasuredGpu final : public Backend, public RunObserver {
 public:
  [[nodiscard]] std::string name() const override { return "test"; }
  Discovery discover() override { return {}; }
  std::unique_ptr<Device> open(const DeviceInfo& /*info*/) override {
    return std::make_unique<Timed>(host_.open(host_.info()), *this);
  }
  void starting(const std::string& /*activity*/) override {}
  void finished(Result result) override { results.push_back(std::move(result)); }

  /// The last result's resolved fields.
  Fields run(const std::string& axes, const char* scratch = "64KiB", bool together = false) {
    DeviceInfo info = host_.info();
    info.backend = name();
    info.name = "New GPU";
    info.architecture = "gfx942";
    info.last_level_cache_bytes = 4 * KiB;
    DeviceRunners runners;
    runners.push_back(std::make_unique<DeviceRunner>(*this, Target{info, 0, parse_scratch(scratch), tuning}));
    results.clear();
    tried_a_hint = false;
    (together ? run_together : run_in_turn)(runners, cases_from("bandwidth test=copy mode=sequential " + axes, info),
                                            brief_rules, *this, nullptr);
    return results.back().resolved;
  }

  TuningTable tuning = TuningTable::shipped();
  bool hinted_copies_do_nothing = false;
  bool tried_a_hint = false;
  std::vector<Result> results;

 private:
  class Timed final : public ForwardingDevice {
   public:
    Timed(std::unique_ptr<Device> inner, UnmeasuredGpu& gpu) : ForwardingDevice{std::move(inner)}, gpu_{gpu} {}

    void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
      if (kernel.name.starts_with("copy_linear_e16")) {
        fast_ = grid.threads == 1024 && kernel.name.ends_with("_u2_streaming");
      }
      const bool hinted = kernel.name.ends_with("_streaming");
      gpu_.tried_a_hint = gpu_.tried_a_hint || hinted;
      if (!hinted || !gpu_.hinted_copies_do_nothing) ForwardingDevice::launch(stream, kernel, grid, arguments);
    }
    double seconds_between(Event /*start*/, Event /*stop*/) override { return fast_ ? 1 : 1.1; }

   private:
    UnmeasuredGpu& gpu_;
    bool fast_ = false;
  };

  Rig host_;
};

TEST(QuickSearch, GivesARunTheBestShapeAndRecordsItButNoTrial) {
  UnmeasuredGpu gpu;
  for (const bool together : {false, true}) {
    const Fields resolved = gpu.run("", "64KiB", together);
    EXPECT_EQ(resolved.get("kernel"), Value{"copy_linear_e16_u2_streaming"});
    EXPECT_EQ(resolved.get("threads"), Value{1024});
    EXPECT_EQ(resolved.get("tuning"), Value{"quick search: product New GPU"});
    EXPECT_EQ(resolved.get("tuning_measured"), Value{false});
    EXPECT_EQ(gpu.results.size(), 1);
  }
}

TEST(QuickSearch, LeavesAloneWhatIsUntunedOnPurposeOrChosenOrCached) {
  UnmeasuredGpu gpu;
  const auto expect_no_search = [&](const std::string& axes, const char* scratch, const char* tuning) {
    EXPECT_EQ(gpu.run(axes, scratch).get("tuning"), Value{tuning});
    EXPECT_FALSE(gpu.tried_a_hint) << tuning;
  };
  expect_no_search("policy=default", "64KiB", "default");
  expect_no_search("threads=64 unroll=1 hint=none", "64KiB", "explicit");
  expect_no_search("", "16KiB", "shipped: architecture gfx942");
  gpu.tuning.override_with({{.product = "New GPU", .key = copy16, .measured = true, .source = "shipped"}});
  expect_no_search("", "64KiB", "shipped: product New GPU");
  gpu.tuning.override_with({{.product = "New GPU", .key = copy16, .source = "mine.json"}});
  expect_no_search("", "64KiB", "mine.json: product New GPU");
}

TEST(QuickSearch, ReportsATrialThatGivesWrongData) {
  UnmeasuredGpu gpu;
  gpu.hinted_copies_do_nothing = true;
  EXPECT_EQ(gpu.run("").get("tuning"), Value{"shipped: architecture gfx942"});
  ASSERT_EQ(gpu.results.size(), 2);
  EXPECT_TRUE(gpu.results.front().wrong_data);
}

}  // namespace
}  // namespace scratchmark::test
