#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "benchmarks/suite/catalogue.hpp"
#include "tests/stand_in/hip/poses.hpp"
#include "tests/support/json.hpp"
#include "tests/support/stand_in_hip.hpp"

// The shipped executable on nodes with stand-ins for AMD GPUs.
namespace scratchmark {
namespace {

using test::AmdNode;
using test::Json;
using test::words;
using testing::HasSubstr;
using testing::Not;

const std::string small_run = "--device hip:0 -o out.json --samples 2 --launches 1 --segments 0:300001,1MiB:512KiB ";

class OnAmdNode : public testing::Test {
 protected:
  [[nodiscard]] test::Outcome run(const AmdNode& node, const std::string& line,
                                  const test::Environment& more = {}) const {
    test::Environment environment = node.environment();
    environment.insert(environment.end(), more.begin(), more.end());
    return test::run_scratchmark(words(line), folder_, environment);
  }

  [[nodiscard]] Json saved() const { return Json::parse(folder_.read("out.json")); }
  [[nodiscard]] const test::TemporaryFolder& folder() const { return folder_; }

 private:
  test::TemporaryFolder folder_;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters
class OnAmdNodePosing : public OnAmdNode, public testing::WithParamInterface<std::tuple<const char*, int>> {};
INSTANTIATE_TEST_SUITE_P(As, OnAmdNodePosing,
                         testing::Combine(testing::Values("mi250x", "mi300x", "mi300a", "rx7900xtx"),
                                          testing::Values(5, 6, 7)),
                         [](const auto& pose) {
                           return std::string{std::get<0>(pose.param)} + "_rocm" +
                                  std::to_string(std::get<1>(pose.param));
                         });

// The stand-in's clock runs by the bytes that kernels really touch, so the rate also proves the bytes claimed.
TEST_P(OnAmdNodePosing, VerifiesEveryTestAndModeAtTheSimulatedRateAndLeavesNothingBehind) {
  const auto [pose, rocm] = GetParam();
  SKIP_WITHOUT_HIP(pose);
  const AmdNode node{{.devices = {pose}, .gbps = 0.125}, rocm};
  const test::Outcome outcome = run(node, small_run);
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("misuse")));
  const Json results = saved()["results"];
  EXPECT_EQ(results.size(), 9);
  for (const Json& result : results.items()) {
    EXPECT_EQ(result["verified"], true) << result["name"];
    EXPECT_NEAR(result["value"].number(), 0.125, 0.0005) << result["name"];
  }

  const std::vector<std::string> calls = node.calls();
  for (const auto& [make, unmake] : {std::pair{"hipMalloc", "hipFree"},
                                     {"hipHostMalloc", "hipHostFree"},
                                     {"hipStreamCreateWithFlags", "hipStreamDestroy"},
                                     {"hipModuleLoadData", "hipModuleUnload"}}) {
    EXPECT_EQ(std::ranges::count(calls, make), std::ranges::count(calls, unmake)) << make;
  }
  // ROCm 5.2 refuses the flag that leaves out the system fence, and is asked only once.
  EXPECT_EQ(std::ranges::count(calls, "hipEventCreateWithFlags") - (rocm == 5 ? 1 : 0),
            std::ranges::count(calls, "hipEventDestroy"));
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters
class OnAmdNodeSelftest : public OnAmdNode, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(As, OnAmdNodeSelftest, testing::Values("mi250x", "mi300x", "mi300a", "rx7900xtx"),
                         [](const auto& pose) { return std::string{pose.param}; });

TEST_P(OnAmdNodeSelftest, RunsEveryKernel) {
  SKIP_WITHOUT_HIP(GetParam());
  const test::Outcome outcome = run(AmdNode{{.devices = {GetParam()}, .compute_units = 3}}, "selftest --device hip:0");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  // AddressSanitizer remarks on the fibers with which the mock runs a barrier.
  EXPECT_THAT(outcome.err, testing::MatchesRegex("(==[0-9]+==WARNING: ASan [^\n]* makecontext[^\n]*\n)?"));
  const DeviceInfo device{.backend = "hip",
                          .architecture = std::string{architecture_of(stand_in::pose_of(GetParam()))}};
  const auto built = std::ranges::count_if(kernels_of(built_in_benchmarks()),
                                           [&](const Kernel& kernel) { return kernel.family->runs_on(device); });
  EXPECT_THAT(outcome.out, HasSubstr(fmt::format("passed: {0} of {0} kernels ran", built)));
  EXPECT_THAT(outcome.out, HasSubstr("runtime 6.2.1"));
}

TEST_F(OnAmdNode, SelftestFindsOneWrongVariantAfterAGpuThatCannotBeOpened) {
  SKIP_WITHOUT_HIP("mi300x");
  if (test::can_pose_as("rx5700")) GTEST_SKIP() << "this build has machine code for every pose";
  const AmdNode node{{.devices = {"rx5700", "mi300x"}, .compute_units = 3, .dropped_kernel = "copy_linear_e4_u8"}};
  const test::Outcome outcome = run(node, "selftest --device hip:0,hip:1");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("failed: set-up: .*no machine code for gfx1010"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("failed: bandwidth/test:copy/[^\n]*element:4/[^\n]*unroll:8"));
}

TEST_F(OnAmdNode, SelftestDescribesTheNodeWhenTheKernelsDoNotLoad) {
  SKIP_WITHOUT_HIP("mi300x");
  // A GPU that is lost soon after the first load, so that this run is short.
  const AmdNode lost{{.failing_call = 100, .keeps_failing = true}};
  ASSERT_EQ(run(lost, "selftest --device hip:0").exit_code, 3);
  const std::vector<std::string> calls = lost.calls();
  const auto load = static_cast<std::uint64_t>(std::ranges::find(calls, "hipModuleLoadData") - calls.begin()) + 1;

  const test::Outcome outcome = run(AmdNode{{.failing_call = load}}, "selftest --device hip:0");
  EXPECT_EQ(outcome.exit_code, 3);
  for (const char* line : {"hip:0 AMD Instinct MI300X (gfx942", "failed: set-up: hipModuleLoadData", "FAILED: 0 of"})
    EXPECT_THAT(outcome.out, HasSubstr(line));
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture parameters
class OnAmdNodeEachBenchmark : public OnAmdNode, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(As, OnAmdNodeEachBenchmark, testing::Values("mi300x", "rx7900xtx"),
                         [](const auto& pose) { return std::string{pose.param}; });

TEST_P(OnAmdNodeEachBenchmark, IsVerifiedWithEitherWaveSize) {
  SKIP_WITHOUT_HIP(GetParam());
  const AmdNode node{{.devices = {GetParam(), GetParam()}, .compute_units = 3}};
  for (const Benchmark& benchmark : built_in_benchmarks()) {
    if (benchmark.spans_ranks) continue;
    std::string line = "--device hip:1 -o out.json --samples 1 --launches 1 --scratch 1MiB -b " + benchmark.name;
    for (const auto& [axis, values] : {std::pair{"size", "64KiB"},
                                       {"load", "0,100"},
                                       {"intensity", "2,32"},
                                       {"conflicts", "4"},
                                       {"direction", "to-device,to-host,both,local,peer"}}) {
      if (find_axis(benchmark.axes, axis) != nullptr) line += std::string{" --"} + axis + " " + values;
    }
    const test::Outcome outcome = run(node, line);
    ASSERT_EQ(outcome.exit_code, 0) << line << '\n' << outcome.err;
    const Json results = saved()["results"];
    for (const Json& result : results.items())
      EXPECT_EQ(result["verified"], true) << result["name"] << result["reason"];
  }
}

TEST_F(OnAmdNode, FailsAsWrongDataWhenTheTimedKernelDoesNothing) {
  SKIP_WITHOUT_HIP("mi300x");
  for (const std::string name : {"read", "write", "copy"}) {
    const AmdNode node{{.dropped_kernel = name + "_linear_e16"}};
    EXPECT_EQ(run(node, fmt::format("{} --mode sequential --test {}", small_run, name)).exit_code, 1) << name;
  }
}

TEST_F(OnAmdNode, KeepsTheFinishedCasesWhenAKernelHangs) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node{{.hung_kernel = "write_linear"}};
  test::Process process{test::scratchmark_command(words(small_run + "--mode sequential")), folder().path(),
                        node.environment()};
  // The read comes before the write. CTest's time limit ends the wait if it is never saved.
  while (folder().read("out.json").find("test:read") == std::string::npos)
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait().exit_code, 3);
  EXPECT_EQ(saved()["complete"], false);
  EXPECT_EQ(saved()["results"].size(), 1);
}

TEST_F(OnAmdNode, SplitsALaunchOfTooManyWorkItems) {
  SKIP_WITHOUT_HIP("mi300x");
  // Dropping every kernel spares the test from running 2^32 threads, and fails the check. The launches are still
  // judged.
  const AmdNode node{{.dropped_kernel = "scratchmark_"}};
  const test::Outcome outcome =
      run(node, small_run + "--test write --mode distributed --blocks 5000000 --threads 1024");
  EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("misuse")));
}

TEST_F(OnAmdNode, NamesTheArchitectureAndTheOptionWhereTheBuildHasNoMachineCode) {
  SKIP_WITHOUT_HIP("mi300x");
  if (test::can_pose_as("rx5700")) GTEST_SKIP() << "this build has machine code for every pose";
  const test::Outcome outcome = run(AmdNode{{.devices = {"rx5700"}}, 5}, small_run);
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("no machine code for gfx1010: add it to SCRATCHMARK_HIP_ARCHITECTURES"));
}

TEST_F(OnAmdNode, FollowsEachVisibilityVariable) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node{{.devices = {"mi300x", "mi300a"}}};
  for (const std::string variable : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    ASSERT_EQ(run(node, small_run + "--test read --mode sequential", {variable + "=1"}).exit_code, 0);
    EXPECT_EQ(saved()["devices"][0]["name"], "AMD Instinct MI300A");
    const test::Outcome hidden = run(node, small_run, {variable + "=-1"});
    EXPECT_EQ(hidden.exit_code, 3);
    EXPECT_THAT(hidden.err, HasSubstr(variable + "='-1' hides every GPU"));
  }
}

TEST_F(OnAmdNode, NamesBothVariablesWhenEachWouldLeaveAGpu) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node{{.devices = {"mi300x", "mi300x"}}};
  for (const std::string second : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    const test::Outcome outcome = run(node, small_run, {"ROCR_VISIBLE_DEVICES=1", second + "=1"});
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_THAT(outcome.err, HasSubstr("ROCR_VISIBLE_DEVICES='1' and " + second + "='1' together hide every GPU"));
  }
}

TEST_F(OnAmdNode, RecordsThePartitionAndWhatTheDriverSays) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node;
  node.write_device_file(0, "current_compute_partition", "CPX\n");
  node.write_device_file(0, "current_memory_partition", "NPS4\n");
  node.write_device_file(0, "hwmon/hwmon0/power1_cap", "750000000\n");
  ASSERT_EQ(run(node, small_run + "--test read --mode sequential").exit_code, 0);
  const Json device = saved()["devices"][0];
  EXPECT_EQ(device["partition"], "CPX/NPS4");
  EXPECT_EQ(device["peak_gbps"], 1331.2);
  EXPECT_EQ(device["power_limit_watts"], 750);
}

TEST_F(OnAmdNode, DropsTheShippedTuningOnRequest) {
  SKIP_WITHOUT_HIP("mi300x");
  for (const auto& [option, row] : {std::pair{"", "shipped: architecture gfx942"}, {"--tuning none", "default"}}) {
    ASSERT_EQ(run(AmdNode{}, small_run + "--test read --mode sequential " + option).exit_code, 0);
    EXPECT_EQ(saved()["results"][0]["resolved"]["tuning"], row);
  }
}

TEST_F(OnAmdNode, FindsRocmByRocmPath) {
  SKIP_WITHOUT_HIP("mi300x");
  const std::string rocm = test::stand_in_hip_library(5).parent_path().parent_path();
  const test::Outcome outcome = run(AmdNode{}, "devices", {"LD_LIBRARY_PATH=", "ROCM_PATH=" + rocm});
  EXPECT_THAT(outcome.out, testing::ContainsRegex("runtime_version +5\\.2\\.1"));
}

}  // namespace
}  // namespace scratchmark
