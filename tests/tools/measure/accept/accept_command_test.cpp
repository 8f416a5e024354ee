#include <fmt/core.h>

#include <csignal>
#include <map>
#include <thread>

#include "backends/collective/nccl_library.hpp"
#include "benchmarks/suite/catalogue.hpp"
#include "common/wall_clock.hpp"
#include "tests/stand_in/rccl/settings.hpp"
#include "tests/support/made_up_runs.hpp"
#include "tests/support/run_fixture.hpp"
#include "tests/support/stand_in_hip.hpp"
#include "tools/measure/accept/node_comparison.hpp"

// `accept` on the mock HIP runtime. Each planted fault must fail its own stage, and no stage that does not use the
// part.
namespace scratchmark::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::StartsWith;
using testing::UnorderedElementsAre;

/// By "DEVICE STAGE": the verdict and its text, for the stages that did not pass.
using Failures = std::map<std::string, std::string>;

class Accept : public InAFolder {
 protected:
  void SetUp() override { SKIP_WITHOUT_HIP("mi300x"); }

  /// With a driver that counts no errors.
  static std::unique_ptr<AmdNode> node_with(stand_in::Settings settings, std::size_t devices = 1) {
    settings.devices.assign(devices, "mi300x");
    settings.compute_units = std::max(settings.compute_units, 1U);
    auto node = std::make_unique<AmdNode>(settings);
    for (std::size_t device = 0; device < devices; ++device) {
      node->write_device_file(device, "ras/umc_err_count", "ue: 0\nce: 0\n");
      node->write_device_file(device, "serial_number", "S" + std::to_string(device));
    }
    return node;
  }

  [[nodiscard]] Outcome accept(const Environment& environment, const std::string& options) const {
    const std::string burn = options.find("--duration") == std::string::npos ? "--duration 100ms" : "";
    Arguments command = words(fmt::format("accept --scratch 256KiB -o a.json {} {}", burn, options));
    command.insert(command.begin(), SCRATCHMARK_BRIEF_EXECUTABLE);
    return Process{command, folder.path(), environment}.wait();
  }

  [[nodiscard]] Outcome accept(const AmdNode& node, const std::string& options = "") const {
    return accept(node.environment(), fmt::format("--waive expected {}", options));
  }

  [[nodiscard]] Failures failures() const {
    Failures found;
    const Json findings = json_in("a.json")["findings"];
    for (const Json& finding : findings.items()) {
      const Json details = finding["details"];
      if (finding["kind"] != "stage" || details["exit_code"] == 0) continue;
      found[finding["device"].text() + ' ' + details["stage"].text()] =
          details["verdict"].text() + ": " + finding["text"].text();
    }
    return found;
  }
};

TEST_F(Accept, AHealthyNodePassesEveryStageAndItsFileServesTheOtherCommands) {
  const auto node = node_with({}, 2);
  const Outcome outcome = accept(*node, "--expect-devices 2 --label <b>&");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(lines_of(outcome.out),
              ElementsAre(StartsWith("PASS selftest"), StartsWith("PASS memory"), StartsWith("PASS arithmetic"),
                          StartsWith("PASS units"), StartsWith("PASS host-link"), StartsWith("PASS peer-links"),
                          StartsWith("NONE collectives"), StartsWith("PASS memtest"), StartsWith("PASS burn"),
                          StartsWith("PASS health"),
                          "PASS: 2 devices passed; collectives were not tested, for lack of NCCL or RCCL"));
  EXPECT_THAT(folder.read("a.html"), AllOf(HasSubstr(R"(<div class="stamp pass">PASS)"), HasSubstr("<td>S1</td>"),
                                           HasSubstr("&lt;b&gt;&amp;"), Not(HasSubstr("<b>&"))));
  EXPECT_EQ(run("fleet a.json --expect-devices 2").exit_code, 0);
  EXPECT_EQ(run("compare a.json a.json").exit_code, 0);
  EXPECT_EQ(run("report a.json -o a.html").exit_code, 2);

  // As a baseline, it gives the number of devices and the floors.
  std::filesystem::rename(folder.path() / "a.json", folder.path() / "good.json");
  const Outcome later = accept(*node_with({.slow_kernel = "cdna3_fp8"}), "--baseline good.json");
  EXPECT_EQ(later.exit_code, 1);
  EXPECT_THAT(later.out, HasSubstr("expected 2 devices as in the baseline, but found 1"));
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:0 arithmetic", AllOf(StartsWith("slow: is slow: matrix-fp8 gave"),
                                                                     HasSubstr("of the baseline")))));
}

TEST_F(Accept, MemoryBelowTheExpectedValueAndASlowHostLink) {
  const auto node = node_with({});
  node->write_device_file(0, "max_link_speed", "32.0 GT/s PCIe\n");
  node->write_device_file(0, "max_link_width", "16\n");
  EXPECT_EQ(accept(node->environment(), "").exit_code, 1);
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:0 host-link", HasSubstr("floor under the 63 of the PCIe link's rate")),
                                      Pair("hip:0 memory", HasSubstr("of the expected value"))));
  EXPECT_THAT(folder.read("a.html"), AllOf(HasSubstr("stamp fail"), HasSubstr("serial number S0")));
  EXPECT_THAT(run("fleet a.json").out, StartsWith("FAIL"));
}

TEST_F(Accept, AWrongUnitIsNamedByEveryStageThatComputes) {
  EXPECT_EQ(accept(*node_with({.compute_units = 2, .wrong_unit = 1})).exit_code, 1);
  const auto names_it = AllOf(StartsWith("wrong-data"), HasSubstr("compute unit 1"));
  EXPECT_THAT(failures(), UnorderedElementsAre(Pair("hip:0 selftest", names_it), Pair("hip:0 arithmetic", names_it),
                                               Pair("hip:0 units", names_it), Pair("hip:0 burn", names_it)));
}

TEST_F(Accept, ASlowUnit) {
  EXPECT_EQ(accept(*node_with({.compute_units = 3, .slow_unit = 2})).exit_code, 1);
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:0 units", HasSubstr("a slow compute unit: 2"))));
}

TEST_F(Accept, ABadPeerLinkAndACardThatFallsBehindInTheBurn) {
  const auto node = node_with({.slow_kernel = "churn", .has_bad_peer_link = true, .faulty_device = 1}, 2);
  EXPECT_EQ(accept(*node).exit_code, 1);
  EXPECT_THAT(failures(),
              ElementsAre(Pair("hip:1 burn", HasSubstr("of the node's other cards")),
                          Pair("hip:1 peer-links", HasSubstr("wrong data in 2 of 2 readings of to hip:0"))));
}

TEST_F(Accept, ACardBehindTheOthersFailsWithoutExpectedValuesAndOnlyChosenCardsArePeers) {
  const auto node = node_with({.slow_kernel = "read_linear", .faulty_device = 2}, 4);
  EXPECT_EQ(accept(*node, "--device hip:2,hip:3").exit_code, 1);
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:2 memory", HasSubstr("of the node's other cards"))));
  EXPECT_THAT(folder.read("a.json"), AllOf(HasSubstr(R"("peer":"hip:3")"), Not(HasSubstr("hip:0"))));
}

TEST_F(Accept, AMemoryTestThatFindsErrorsPutsThemOnTheCertificate) {
  EXPECT_EQ(accept(*node_with({.dropped_kernel = "march_invert"})).exit_code, 1);
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:0 memtest", StartsWith("wrong-data")),
                                      Pair("hip:0 selftest", StartsWith("wrong-data"))));
  EXPECT_THAT(folder.read("a.html"), AllOf(HasSubstr("Evidence for the vendor"), HasSubstr("expected 0x")));
}

TEST_F(Accept, HardwareErrorsAndOverheating) {
  const auto node = node_with({});
  node->write_device_file(0, "ras/umc_err_count", "ue: 3\nce: 0\n");
  node->write_device_file(0, "hwmon/hwmon0/temp2_input", "108000\n");
  node->write_device_file(0, "hwmon/hwmon0/temp2_emergency", "110000\n");
  EXPECT_EQ(accept(*node, "--duration 1h").exit_code, 1);
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:0 burn", HasSubstr("near its shutdown temperature")),
                                      Pair("hip:0 health", HasSubstr("uncorrected memory errors: 3"))));
  EXPECT_THAT(folder.read("a.html"), HasSubstr("memory errors uncorrected 3 → 3"));
}

TEST_F(Accept, ADriverWithoutCountersIsNoPass) {
  EXPECT_EQ(accept(AmdNode{{.compute_units = 1}}).exit_code, 3);
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:0 health", HasSubstr("none of the error counters"))));
  EXPECT_THAT(folder.read("a.html"), HasSubstr("stamp unknown"));
}

TEST_F(Accept, ACardInUseIsNotOpened) {
  const auto node = node_with({});
  node->write_kfd_file("proc/1000/vram_1", "8000000000\n");
  const Outcome outcome = accept(*node);
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("UNKNOWN memtest     hip:0 could not be measured: another process is using it"));
  EXPECT_THAT(node->calls(), Not(testing::Contains("hipMalloc")));
}

TEST_F(Accept, AHungCardFailsAloneAndTheOtherGoesOnWithoutIt) {
  const auto node = node_with({.hung_kernel = "fill", .faulty_device = 0}, 2);
  // How long a healthy stage takes depends on the build.
  const WallClock clock;
  ASSERT_EQ(accept(*node, "--device hip:1").exit_code, 0);
  const Outcome outcome = accept(*node, fmt::format("--stage-limit {:.0f}s", 2 + (3 * clock.seconds())));
  EXPECT_EQ(outcome.exit_code, 1);
  Failures found = failures();
  EXPECT_THAT(found["hip:0 selftest"], StartsWith("hung"));
  EXPECT_THAT(found["hip:0 burn"], StartsWith("not-measured"));
  std::erase_if(found, [](const auto& failure) { return failure.first.starts_with("hip:0"); });
  EXPECT_THAT(found, ElementsAre(Pair("hip:1 collectives", HasSubstr("its peer hip:0 takes no part")),
                                 Pair("hip:1 peer-links", HasSubstr("its peer hip:0 takes no part"))));
}

TEST_F(Accept, WithRcclASlowLinkFailsItsTwoEnds) {
  const auto node = node_with({}, 4);
  const TemporaryFolder messages;
  Environment environment = node->environment();
  environment.push_back(fmt::format("{}={}", nccl::library_variable, (stand_in_folder() / "rccl").native()));
  environment.push_back(fmt::format("{}={}", stand_in::rccl_folder_variable, messages.path().native()));
  environment.push_back(fmt::format("{}=1 3", stand_in::rccl_slow_link_variable));
  const Outcome outcome = accept(environment, "--waive expected");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("PASS    collectives 2 devices"));
  const auto is_named = HasSubstr("has a slow link");
  EXPECT_THAT(failures(), ElementsAre(Pair("hip:1 collectives", is_named), Pair("hip:3 collectives", is_named)));
  EXPECT_EQ(run("fleet a.json").exit_code, 1);
}

class AcceptAnywhere : public InAFolder {};

TEST_F(AcceptAnywhere, AnInterruptedBurnKeepsTheStagesBeforeItAndIsNoPass) {
  Process process{scratchmark_command(words("accept -d host --scratch 1MiB --duration 1h -o a.json")), folder.path()};
  const auto has_ended = [&](std::string_view benchmark) {
    return std::filesystem::exists(folder.path() / "a.json") &&
           folder.read("a.json").find(fmt::format(R"("benchmark":"{}")", benchmark)) != std::string::npos;
  };
  for (int tries = 0; tries < 1200 && !has_ended("memtest"); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
  process.signal(SIGINT);
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(lines_of(outcome.out), testing::IsSupersetOf({StartsWith("PASS memtest")}));
  EXPECT_THAT(outcome.out, HasSubstr("UNKNOWN: burn: host was not tested to the end: interrupted by SIGINT"));
  EXPECT_EQ(json_in("a.json")["complete"], false);
  EXPECT_EQ(run("fleet a.json").exit_code, 3);
}

TEST(AcceptedPairs, OneSlowCopyAmongFourGpusFailsItsTwoEnds) {
  accept::Acceptance acceptance{.node = {made_up_run().run}, .devices = std::vector<accept::DeviceStages>(4)};
  for (std::size_t device = 0; device < 4; ++device) {
    acceptance.node.devices.push_back({{fmt::format("cuda:{}", device), "cuda", "GPU"}});
    accept::StageRecord& record = acceptance.devices[device][accept::Stage::peer_links];
    record.finished = true;
    for (std::size_t peer = 0; peer < 4; ++peer) {
      Result copy = made_up_result("transfer", {{"direction", "peer"}}, device == 3 && peer == 1 ? 40 : 370);
      copy.resolved.set("peer", fmt::format("cuda:{}", peer));
      if (peer != device) record.probes.push_back({.planned = copy, .readings = {copy}});
    }
  }
  accept::blame_slow_pairs(acceptance, accept::Stage::peer_links, built_in_benchmarks(), {});
  for (std::size_t device = 0; device < 4; ++device) {
    EXPECT_EQ(judge(acceptance, device, accept::Stage::peer_links).health,
              device % 2 == 1 ? check::Health::slow : check::Health::fine);
  }
}

TEST_F(AcceptAnywhere, FleetDoesNotCallALoneDeviceUnjudgedThatHadFloors) {
  ASSERT_EQ(run("check -d host --scratch 1MiB --min read=0.001GB/s -o c.json").exit_code, 0);
  EXPECT_THAT(run("fleet c.json").out, StartsWith("PASS: 1 ok"));
}

TEST_F(AcceptAnywhere, NoGpuIsNoPassAndMissingOnesFail) {
  const Environment hidden{"CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES="};
  EXPECT_EQ(run("accept -o none", hidden).exit_code, 3);
  EXPECT_THAT(folder.names(), IsEmpty());
  EXPECT_EQ(run("accept --expect-devices 8", hidden).exit_code, 1);
  EXPECT_THAT(folder.names(), ElementsAre(testing::EndsWith(".html"), testing::EndsWith(".json")));
}

TEST_F(AcceptAnywhere, RefusesWhatCannotWorkOrWouldLoseAFile) {
  expect_refusal("accept --time-limit 30s", 2, "leaves no time for a burn of 60 s");
  expect_refusal("accept --baseline absent.json --dry-run", 2, "absent.json");
  folder.write("node.html", "<!DOCTYPE html><p>notes");
  expect_refusal("accept -o node.json", 2, "'node.html' is another program's file");
  expect_refusal("accept -o a.json --certificate a.json", 2, "a.json");
}

}  // namespace
}  // namespace scratchmark::test
