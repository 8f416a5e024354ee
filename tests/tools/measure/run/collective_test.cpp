#include <fmt/core.h>

#include <filesystem>

#include "common/wall_clock.hpp"
#include "tests/support/collective_fixture.hpp"

// Collectives among the GPUs of one process.
namespace scratchmark::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double link_gbps = stand_in::rccl_bytes_per_second / 1e9;

class Collective : public WithCollectives {
 protected:
  [[nodiscard]] Outcome on_all(const std::string& line, const Environment& more = {}) const {
    const Outcome outcome = run(fmt::format("{}--device all -o out.json {}", collective, line), with_library(more));
    EXPECT_THAT(outcome.err, Not(HasSubstr("misuse")));
    return outcome;
  }

  [[nodiscard]] std::vector<std::string> saved(std::string_view field) const {
    std::vector<std::string> texts;
    for (const Json& result : json_in("out.json")["results"].items()) texts.push_back(result[field].text());
    return texts;
  }
};

/// In the stand-in every link has the same rate, which is what a bus bandwidth is meant to show for every test.
TEST_F(Collective, GivesTheLinksRateAsTheBusBandwidthOfEveryTest) {
  const Json results = results_of("-b collective --device hip:0,hip:2,hip:3 --size 4100",
                                  with_library({"NCCL_B=1 2", "NCCL_A=x"}))["results"];
  ASSERT_EQ(results.size(), 12U);
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Json result = results[index];
    const bool is_all_reduce = index < 3;
    const double bytes = is_all_reduce ? 4100 : 4080;
    const double algorithm_gbps = link_gbps * (is_all_reduce ? 0.75 : 1.5);
    EXPECT_EQ(result["verified"], true);
    EXPECT_NEAR(result["value"].number(), link_gbps, link_gbps * 1e-5) << result["name"];
    EXPECT_NEAR(result["metrics"]["algbw_gbps"].number(), algorithm_gbps, link_gbps * 1e-5);
    EXPECT_NEAR(result["metrics"]["time_us"].number(), bytes / algorithm_gbps / 1e3, 0.01);
    const Json resolved = result["resolved"];
    EXPECT_EQ(resolved["rank"], index % 3);
    EXPECT_EQ(resolved["ranks"], 3);
    EXPECT_EQ(resolved["job"], results[0]["resolved"]["job"]);
    EXPECT_EQ(resolved["library"], "RCCL");
    EXPECT_EQ(resolved["library_version"], "2.22.3");
    EXPECT_THAT(resolved["library_variables"].text(), ContainsRegex("NCCL_A=x .*NCCL_B=1 2"));
  }
}

TEST_F(Collective, TimesMoreOperationsThanItHasOutputsFor) {
  const Json results = results_of(
      "-b collective --device hip:0,hip:1 --test all-gather --size 64 --launches 130 --samples 1", with_library());
  EXPECT_NEAR(results["results"][0]["value"].number(), link_gbps, link_gbps * 1e-4);
}

TEST_F(Collective, CatchesOneDroppedOperationOrWrongBitInTheMiddleOfASample) {
  for (const std::string test : {"all-reduce", "all-gather", "reduce-scatter", "all-to-all", "pairs --rounds 1"}) {
    for (const std::string kind : {"drop", "flip"}) {
      const Outcome outcome = on_all(fmt::format("--size 1KiB --test {}", test), {fault(kind + " 2 4")});
      EXPECT_EQ(outcome.exit_code, 1) << test << ' ' << kind << outcome.err;
      EXPECT_THAT(saved("status"), ElementsAre("skipped", "skipped", "failed", "skipped")) << test << ' ' << kind;
    }
  }
}

TEST_F(Collective, NamesTheSenderOfWrongDataAndGoesOn) {
  const Outcome outcome = on_all("--test all-gather --size 1KiB,2KiB", {fault("flip 1 1")});
  EXPECT_THAT(outcome.err, ContainsRegex("element 255 of the output, from rank 3 \\(.* hip:3\\); 1 wrong element"));
  EXPECT_THAT(saved("status"), ElementsAre("skipped", "failed", "skipped", "skipped", "ok", "ok", "ok", "ok"));
}

TEST_F(Collective, PairsShowALinkThatIsSlowOneWayAtBothEndsAndNoOther) {
  const Outcome outcome =
      on_all("--test pairs --size 1KiB", {fmt::format("{}=1 3", stand_in::rccl_slow_link_variable)});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex("rank 1 .*slowest 0.005 with rank 3"));
  EXPECT_THAT(outcome.out, ContainsRegex("algbw GB/s +time us"));
  const Json results = json_in("out.json")["results"];
  for (std::size_t rank = 0; rank < 4; ++rank) {
    EXPECT_NEAR(results[rank]["value"].number(), link_gbps, 1e-6);
    const Json links = results[rank]["links"][0];
    ASSERT_EQ(links["ranks"].size(), 3U);
    for (std::size_t index = 0; index < 3; ++index) {
      const std::size_t peer = index < rank ? index : index + 1;
      EXPECT_EQ(links["ranks"][index], peer);
      EXPECT_EQ(links["devices"][index], fmt::format("hip:{}", peer));
      EXPECT_NEAR(links["values"][index].number(), rank * peer == 3 ? link_gbps / 2 : link_gbps, 1e-6);
    }
  }
}

TEST_F(Collective, PairsStateASampleAndLeaveNoRankOut) {
  const Outcome outcome = run(
      collective + "--device hip:0,hip:1,hip:2 --test pairs --rounds 1,all --size 1KiB -o out.json", with_library());
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("a sample of 2 of 3 rounds"));
  EXPECT_EQ(json_in("out.json")["results"].back()["links"][0]["ranks"].size(), 2U);
}

TEST_F(Collective, FollowsOtherBenchmarksAndWorksWithEveryWayOfSampling) {
  for (const std::string line : {"--duration 200ms", "--samples 2 --benchmark_repetitions 2 --together",
                                 "--samples 2 -b launch --test queued --trace trace.json"}) {
    const Outcome outcome =
        run("-b collective --device hip:0,hip:1 --test all-reduce,pairs --size 16KiB --launches 1 -o none " + line,
            with_library());
    EXPECT_EQ(outcome.exit_code, 0) << line << outcome.err;
  }
  EXPECT_THAT(folder.read("trace.json"), HasSubstr("ncclAllReduce"));
}

TEST_F(Collective, SaysWhyItCannotRun) {
  const auto complaint = [&](const std::string& devices, const Environment& environment) {
    const Outcome outcome = run(fmt::format("{}-o none --size 1KiB --device {}", collective, devices), environment);
    EXPECT_EQ(outcome.exit_code, 3);
    return outcome.err;
  };
  const auto library_at = [&](const std::filesystem::path& path) {
    return with_library({fmt::format("{}={}", nccl::library_variable, path.native())});
  };
  EXPECT_THAT(complaint("all", library_at("")),
              AllOf(HasSubstr("librccl.so.1 was not found"), HasSubstr(nccl::library_variable)));
  EXPECT_THAT(complaint("all", library_at("absent")), HasSubstr("/absent, which SCRATCHMARK_COLLECTIVE_LIBRARY names"));
  EXPECT_THAT(complaint("all", library_at(folder.write("text", "no library"))), HasSubstr("cannot load"));
  EXPECT_THAT(complaint("all", library_at(stand_in_hip_library(6))), HasSubstr("lacks ncclGetVersion"));
  EXPECT_THAT(complaint("all", library_at(stand_in_hip_library(5))), HasSubstr("is for another HIP runtime"));
  EXPECT_THAT(complaint("hip:1", with_library()), HasSubstr("needs at least two GPUs"));
  EXPECT_THAT(complaint("host", with_library()), HasSubstr("collectives run on GPUs"));
  EXPECT_THAT(complaint("hip:0,host", with_library()), HasSubstr("no library connects hip:0 with host"));
}

TEST_F(Collective, FindsRcclBesideTheRuntime) {
  std::filesystem::create_directories(folder.path() / "rocm/lib");
  for (const auto& file : {stand_in_hip_library(6), stand_in_folder() / "rccl/librccl.so.1"})
    std::filesystem::create_symlink(file, folder.path() / "rocm/lib" / file.filename());
  Environment environment = with_library({fmt::format("{}=", nccl::library_variable), "ROCM_PATH=rocm"});
  std::erase_if(environment, [](const std::string& entry) { return entry.starts_with("LD_LIBRARY_PATH="); });
  const Json results = results_of(collective + "--device all --test all-reduce --size 64", environment);
  EXPECT_EQ(results["results"][0]["resolved"]["library_path"], "rocm/lib/librccl.so.1");
}

TEST_F(Collective, FailsItsCasesButNotTheRunIfTheLibraryCannotConnect) {
  const Outcome outcome = on_all("--test all-reduce --size 1KiB,2KiB", {fault("error -1 0")});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("ncclCommInitRank: system error"));
  EXPECT_THAT(saved("status"), AllOf(testing::SizeIs(8), testing::Each("failed")));
  EXPECT_EQ(json_in("out.json")["complete"], true);
}

TEST_F(Collective, NamesAGpuThatHangsOrFailsAndKeepsTheFinishedCases) {
  for (const auto& [kind, limit, cause] : {std::tuple{"hang", "--rank-timeout 2s", "has not got as far"},
                                           {"hang", "--time-limit 5s", "has not got as far"},
                                           {"error", "", "failed: ncclAllReduce: system error"}}) {
    const WallClock clock;
    const Outcome outcome =
        on_all(fmt::format("--test all-reduce --size 1KiB,2KiB {}", limit), {fault(fmt::format("{} 2 9", kind))});
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_LT(clock.seconds(), 15);
    EXPECT_THAT(outcome.err, ContainsRegex(fmt::format("size:2KiB.*: rank 2 \\([^ ]* hip:2\\) {}", cause)));
    EXPECT_THAT(saved("status"), ElementsAre("ok", "ok", "ok", "ok"));
  }
}

}  // namespace
}  // namespace scratchmark::test
