#include <csignal>
#include <set>
#include <thread>

#include "tests/support/chrome_trace.hpp"
#include "tests/support/rig.hpp"
#include "tests/support/run_fixture.hpp"
#include "tests/support/stand_in_hip.hpp"

namespace scratchmark::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string one_case = "--test copy --mode distributed ";
const std::string on_amd = "--device hip:0 --samples 2 --launches 2 --segments 0:64KiB,1MiB:64KiB ";

class TracedRun : public InAFolder {
 protected:
  [[nodiscard]] std::vector<Drawn> trace_of(const std::string& line, const Environment& environment = {}) const {
    EXPECT_EQ(results_of(line + " --trace trace.json", environment)["run"]["traced"], true);
    return drawn_in(folder.read("trace.json"));
  }

  static std::vector<Drawn> of_category(const std::vector<Drawn>& all, const std::string& category) {
    return drawn_where(all, [&](const Drawn& one) { return one.category == category; });
  }

  /// The device's work that was queued inside a host range of this name.
  static std::vector<Drawn> queued_in(const std::vector<Drawn>& all, const std::string& range) {
    std::set<std::int64_t> correlations;
    for (const Drawn& call : of_category(all, "launch")) {
      if (call.path.find('>' + range + '>') != std::string::npos)
        correlations.insert(call.args["correlation"].integer());
    }
    return drawn_where(all, [&](const Drawn& one) {
      return one.category != "launch" && one.args.contains("correlation") &&
             correlations.contains(one.args["correlation"].integer());
    });
  }

  static std::vector<std::string> field_of(const std::vector<Drawn>& all, std::string Drawn::* field) {
    std::vector<std::string> values(all.size());
    std::ranges::transform(all, values.begin(), field);
    return values;
  }
};

TEST_F(TracedRun, ShowsThePhasesOfEachCase) {
  const std::vector<Drawn> all = trace_of(brief + one_case);
  const std::string top = "bandwidth>" + json_in("results.json")["results"][0]["name"].text();
  const std::string sample = top + ">samples>sample";
  EXPECT_THAT(
      field_of(of_category(all, "scratchmark"), &Drawn::path),
      ElementsAre("bandwidth", top, top + ">set-up", top + ">fill", top + ">warm-up", top + ">poison", top + ">samples",
                  top + ">samples>traced sample", sample, sample, sample, top + ">verification"));
  EXPECT_THAT(field_of(queued_in(all, "fill"), &Drawn::name), Contains("fill_e16"));
  EXPECT_THAT(field_of(queued_in(all, "verification"), &Drawn::name), Contains("Memcpy DtoH"));
}

TEST_F(TracedRun, DrawsEachSampleWithTheTimeThatGaveItsFigure) {
  const std::vector<Drawn> work = queued_in(trace_of(brief + one_case), "sample");
  const Json samples = json_in("results.json")["results"][0]["samples"];
  ASSERT_EQ(work.size(), samples.size());
  for (std::size_t index = 0; index < work.size(); ++index) {
    EXPECT_EQ(work[index].args["bytes"], 1 << 20);
    EXPECT_NEAR(static_cast<double>(work[index].end_ns - work[index].start_ns), 0x1p20 / samples[index].number(), 2);
  }
}

TEST_F(TracedRun, IsReadByTheTraceCommand) {
  std::int64_t device_ns = 0;
  for (const Drawn& work : queued_in(trace_of(brief + one_case), "sample")) device_ns += work.end_ns - work.start_ns;
  const Outcome outcome = run("trace trace.json --tree --format json");
  EXPECT_EQ(outcome.err, "");
  const std::vector<Json> nodes = Json::parse(outcome.out)["nodes"].items();
  const std::vector<std::string> path{"bandwidth", json_in("results.json")["results"][0]["name"].text(), "samples",
                                      "sample"};
  const auto sample = std::ranges::find(nodes, path, [](const Json& node) { return node["path"].texts(); });
  ASSERT_NE(sample, nodes.end()) << outcome.out;
  EXPECT_EQ((*sample)["calls"], 3);
  EXPECT_EQ((*sample)["device_ns"], device_ns);
}

TEST_F(TracedRun, WorksForEveryBenchmark) {
  for (const Benchmark& benchmark : benchmarks_for(Rig{}.info())) {
    if (benchmark.spans_ranks) continue;
    std::string line = "--device host --scratch 16MiB --samples 1 --launches 1 -b " + benchmark.name;
    if (find_axis(benchmark.axes, "size") != nullptr) line += " -a size=64KiB";
    if (benchmark.name == "latency") line += " -a test=idle";
    const std::vector<Drawn> all = trace_of(line);
    EXPECT_FALSE(queued_in(all, "traced sample").empty()) << benchmark.name;
  }
}

TEST_F(TracedRun, PutsEachLaunchOnItsStream) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node;
  const std::vector<Drawn> all = trace_of(on_amd + "--test write --mode concurrent", node.environment());
  const auto writes = drawn_where(queued_in(all, "traced sample"), [](const Drawn& one) { return one.name != "hold"; });
  EXPECT_THAT(field_of(writes, &Drawn::thread), ElementsAre("stream 0", "stream 0", "stream 1", "stream 1"));
  for (const Drawn& write : writes) {
    EXPECT_EQ(write.args["bytes"], 65536);
    // The stand-in moves a byte in a nanosecond, and takes a microsecond for a launch.
    EXPECT_NEAR(static_cast<double>(write.end_ns - write.start_ns), 66536, 300);
  }
  for (const Drawn& sample : queued_in(all, "sample")) {
    EXPECT_EQ(sample.thread, "all streams");
    EXPECT_EQ(sample.args["launches"], 4);
    EXPECT_EQ(sample.args["bytes"], 4 * 65536);
  }
}

TEST_F(TracedRun, QueuesNothingOfItsOwnInTheSamplesThatCount) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node;
  const auto queued_by = [&](const std::string& line) {
    const Json file = results_of("--device hip:0 --scratch 64KiB --launches 3 " + one_case + line, node.environment());
    EXPECT_EQ(file["run"]["traced"], line.ends_with(".json"));
    return std::ranges::count_if(node.calls(), [](const std::string& call) { return call != "hipEventElapsedTime"; });
  };
  EXPECT_EQ(queued_by("--samples 9 --trace trace.json") - queued_by("--samples 2 --trace trace.json"),
            queued_by("--samples 9") - queued_by("--samples 2 --trace none"));
}

TEST_F(TracedRun, NamesCopiesByTheirDirection) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node{{.devices = {"mi300x", "mi300x"}}};
  const std::string transfers =
      "--device hip:0 -b transfer --size 8KiB --memory pinned --engine copy --launches 1 "
      "--direction to-device,to-host,local,peer --peer 1";
  std::set<std::string> names;
  for (const Drawn& copy :
       of_category(queued_in(trace_of(transfers, node.environment()), "traced sample"), "gpu_memcpy")) {
    names.insert(copy.name);
    EXPECT_EQ(copy.args["bytes"], 8192);
  }
  EXPECT_THAT(names, ElementsAre("Memcpy DtoD", "Memcpy DtoH", "Memcpy HtoD", "Memcpy PtoP"));
}

TEST_F(TracedRun, GivesEachDeviceAProcessAndAThreadOnTheHost) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node{{.devices = {"mi300x", "mi300x"}}};
  for (const bool together : {false, true}) {
    const std::string line = "--device hip:0,hip:1 --scratch 64KiB --samples 2 --launches 1 " + one_case;
    const std::vector<Drawn> all = trace_of(line + (together ? "--together" : ""), node.environment());
    const auto samples = drawn_where(all, [](const Drawn& one) { return one.name == "samples"; });
    ASSERT_THAT(field_of(samples, &Drawn::thread), ElementsAre("for hip:0", "for hip:1"));
    EXPECT_EQ(samples[1].start_ns < samples[0].end_ns, together);
    EXPECT_THAT(field_of(queued_in(all, "sample"), &Drawn::process),
                testing::IsSupersetOf({testing::StartsWith("hip:0 "), testing::StartsWith("hip:1 ")}));
  }
}

TEST_F(TracedRun, IsWrittenWhileAKernelHangs) {
  SKIP_WITHOUT_HIP("mi300x");
  const AmdNode node{{.hung_kernel = "write_linear"}};
  const auto line = words(on_amd + "--mode sequential -o out.json --trace trace.json");
  Process process{scratchmark_command(line), folder.path(), node.environment()};
  // CTest's time limit ends the wait if the first case is never saved.
  while (folder.read("out.json").find("test:read") == std::string::npos) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  process.signal(SIGINT);
  EXPECT_EQ(process.wait().exit_code, 3);
  const std::vector<Drawn> all = drawn_in(folder.read("trace.json"));
  EXPECT_EQ(all.front().args["unfinished"], true);
  EXPECT_FALSE(queued_in(all, "verification").empty());
}

TEST_F(TracedRun, IsWrittenAtTheTimeLimit) {
  EXPECT_EQ(run("--device host --scratch 1MiB --duration 1h --time-limit 2s -o none --trace trace.json").exit_code, 3);
  EXPECT_EQ(drawn_in(folder.read("trace.json")).front().args["unfinished"], true);
}

TEST_F(TracedRun, LeavesOutTheLaterSamplesOfALongCase) {
  const Outcome outcome =
      run("--device host -b launch --test queued --samples 6000 --launches 1 -o none --trace t.json");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("leaves out 1000 later spans"));
  const std::vector<std::string> names = field_of(drawn_in(folder.read("t.json")), &Drawn::name);
  EXPECT_EQ(std::ranges::count(names, "sample"), 5000);
  EXPECT_THAT(names, Contains("verification"));
}

TEST_F(TracedRun, TakesItsPathAsAnOutputDoes) {
  expect_refusal(brief + "-o same.json --trace same.json", 2, "two outputs go to");
  expect_refusal(brief + "--trace {node}.json", 2, "but not {node}");
  expect_refusal(brief + "--trace absent/trace.json", 3, "absent/trace.json");
  EXPECT_EQ(run(brief + "--dry-run --trace trace.json").exit_code, 0);
  EXPECT_THAT(folder.names(), testing::IsEmpty());
  EXPECT_EQ(run(brief + one_case + "-o none --trace out/{rank}.trace", {"OMPI_COMM_WORLD_RANK=3"}).exit_code, 0);
  EXPECT_FALSE(drawn_in(folder.read("out/3.trace")).empty());
}

TEST_F(TracedRun, PhasesAreNvtxRangesEvenWithoutATrace) {
  const std::filesystem::path listener = stand_in_folder() / "libnvtx_listener.so";
  if (!exists(listener)) GTEST_SKIP() << "this build found no NVTX";
  const Outcome outcome =
      run("--device host -b launch --samples 1 -o none", {"NVTX_INJECTION64_PATH=" + listener.native()});
  const std::string phases =
      "nvtx 2 set-up\nnvtx 2 fill\nnvtx 2 warm-up\nnvtx 2 poison\nnvtx 2 samples\nnvtx 3 sample\nnvtx 2 verification\n";
  EXPECT_EQ(outcome.err,
            "nvtx 0 launch\nnvtx 1 launch/test:waited\n" + phases + "nvtx 1 launch/test:queued\n" + phases);
}

}  // namespace
}  // namespace scratchmark::test
