#include <fmt/core.h>

#include <thread>

#include "benchmarks/suite/compute/matrix.hpp"
#include "tests/support/made_up_runs.hpp"
#include "tests/support/rig.hpp"
#include "tests/support/run_fixture.hpp"
#include "tests/support/stand_in_hip.hpp"

namespace scratchmark::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

TEST(BurnPlan, TakesMostOfTheMemoryAndAboutAsLongForItAsForTheArithmetic) {
  DeviceInfo device = h100();
  device.peak = Peak{3352, "formula"};
  device.details.set("core_clock_mhz", 1980);
  if (!wgmma_kernels().runs_on(device)) GTEST_SKIP() << "this build has no machine code for an H100";
  const Description burn = describe("burn", idle(device));
  EXPECT_GT(burn.scratch_bytes, 70 * GiB);
  const double arithmetic_seconds = burn.resolved.get("operations").number().value_or(0) / 989.4e12;
  const double memory_seconds = static_cast<double>(burn.bytes_read + burn.bytes_written) / 3352e9;
  EXPECT_NEAR(memory_seconds / arithmetic_seconds, 0.7, 0.02);
}

TEST(BurnOnTheHost, GoesRoundItsScratchSeveralTimes) {
  // A prime number of tiles, so that the passes end at different places.
  Rig rig;
  DeviceRunner runner{rig, {.device = rig.info(), .scratch = parse_scratch("248KiB")}};
  const Result result = runner.measure(cases_from("burn", rig.info()).front(), {.samples = 5, .launches = 37});
  EXPECT_EQ(result.status, Status::ok) << result.reason.value_or("");
  EXPECT_GT(result.bytes_read * 5 * 37, 248 * KiB * 3);
}

class Burn : public InAFolder {
 protected:
  void SetUp() override { SKIP_WITHOUT_HIP("mi300x"); }

  [[nodiscard]] Outcome burn(const AmdNode& node, const std::string& duration = "200ms") const {
    return run("-b burn --device all --scratch 32KiB -o r.json --duration " + duration, node.environment());
  }
};

TEST_F(Burn, RecordsATimelineWithClocksPowerAndBothTemperatures) {
  const AmdNode node{{.compute_units = 1}};
  for (const auto& [file, value] : {std::pair{"freq1_input", "2100000000"},
                                    {"power1_input", "740000000"},
                                    {"temp2_input", "81000"},
                                    {"temp3_input", "74000"}}) {
    node.write_device_file(0, fmt::format("hwmon/hwmon0/{}", file), value);
  }
  ASSERT_EQ(burn(node, "1s").exit_code, 0);
  const Json point = json_in("r.json")["results"][0]["timeline"][0];
  EXPECT_GT(point["value"].number(), 0);
  EXPECT_EQ(point["telemetry"]["core_clock_mhz"].number(), 2100);
  EXPECT_EQ(point["telemetry"]["power_watts"].number(), 740);
  EXPECT_EQ(point["telemetry"]["temperature_celsius"].number(), 81);
  EXPECT_EQ(point["telemetry"]["memory_temperature_celsius"].number(), 74);
}

TEST_F(Burn, AWrongResultNamesItsUnitAndTimeAndTheOtherCardGoesOn) {
  const AmdNode node{{.devices = {"mi300x", "mi300x"}, .compute_units = 2, .wrong_unit = 1, .faulty_device = 1}};
  const Outcome outcome = burn(node);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, ContainsRegex("hip:1 burn/test:steady: between 0.0 and [0-9.]+ s: .* compute unit 1"));
  EXPECT_EQ(json_in("r.json")["results"][0]["verified"], true);
}

TEST_F(Burn, ACardFarBehindTheOthersFailsAlone) {
  const AmdNode node{
      {.devices = {"mi300x", "mi300x", "mi300x"}, .compute_units = 1, .slow_kernel = "churn", .faulty_device = 2}};
  const Outcome outcome = burn(node);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("hip:2 slow"), HasSubstr("of the node's other cards"), testing::Not(HasSubstr("hip:0"))));
  EXPECT_EQ(run("fleet r.json").exit_code, 1);
}

TEST_F(Burn, StopsNearEitherShutdownTemperatureAndKeepsItsFigures) {
  for (const std::string sensor : {"temp2", "temp3"}) {
    const AmdNode node{{.compute_units = 1}};
    node.write_device_file(0, fmt::format("hwmon/hwmon0/{}_emergency", sensor), "110000");
    node.write_device_file(0, fmt::format("hwmon/hwmon0/{}_input", sensor), "106000");
    EXPECT_EQ(burn(node).exit_code, 0);
    node.write_device_file(0, fmt::format("hwmon/hwmon0/{}_input", sensor), "107000");
    const Outcome outcome = burn(node, "24h");
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("near its shutdown temperature"));
    EXPECT_EQ(json_in("r.json")["results"][0]["verified"], true);
    EXPECT_EQ(run("fleet r.json").exit_code, 1);
  }
}

TEST(BurnPulse, StartsSamplesOnlyInTheFirstHalfOfAPeriodOfTheSharedClock) {
  Rig rig;
  const std::unique_ptr<Device> device = rig.open(rig.info());
  Workspace workspace{*device};
  const Case pulse = cases_from("burn test=pulse period=400", rig.info()).front();
  const auto workload = pulse.benchmark->plan(pulse, {rig.info(), GiB, parse_scratch("32KiB")});
  workspace.begin_case(workload->describe().scratch_bytes, 1);
  workload->prepare(workspace);
  using std::chrono::steady_clock;
  constexpr std::chrono::milliseconds period{400};
  const steady_clock::time_point next_pulse{((steady_clock::now().time_since_epoch() / period) + 2) * period};
  std::this_thread::sleep_until(next_pulse - (period * 45 / 100));
  workload->run(workspace, 1);
  EXPECT_GE(steady_clock::now(), next_pulse);
}

class BurnVerdict : public StoredResults {
 protected:
  void save_burn(const std::string& name, double teraflops, double watts = 700) const {
    ResultFile file = made_up_run();
    file.devices.front().name = "NVIDIA H100 80GB HBM3";
    file.devices.front().properties.set("power_limit_watts", watts);
    Result& burn =
        file.results.emplace_back(made_up_result("burn", {{"test", "steady"}}, teraflops, metric::teraflops));
    burn.add_flag(flag::throttled);
    burn.telemetry.set("throttle_reasons", "power");
    file.results = {burn};
    save(name, file);
  }
};

TEST_F(BurnVerdict, ThePowerLimitIsNormalAndARateFarBelowTheExpectedOneIsNot) {
  save_burn("healthy.json", 620);
  save_burn("slow.json", 330);
  save_burn("capped.json", 330, 400);
  EXPECT_EQ(run("fleet healthy.json").exit_code, 0);
  EXPECT_EQ(run("fleet slow.json").exit_code, 1);
  EXPECT_EQ(run("fleet capped.json").exit_code, 0);
}

TEST_F(BurnVerdict, AWarmerDayIsNoRegression) {
  save_burn("cool.json", 600);
  save_burn("warm.json", 560);
  save_burn("bad.json", 460);
  EXPECT_EQ(run("compare cool.json warm.json").exit_code, 0);
  EXPECT_EQ(run("compare cool.json bad.json").exit_code, 1);
}

}  // namespace
}  // namespace scratchmark::test
