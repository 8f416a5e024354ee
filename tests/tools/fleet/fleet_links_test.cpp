#include <fmt/core.h>

#include "tests/support/json.hpp"
#include "tests/support/made_up_fleet.hpp"
#include "tests/support/made_up_links.hpp"

namespace scratchmark::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Collectives of the hosts n1 to n6, ten minutes after their ordinary runs and in the same folder.
class FleetLinks : public MadeUpFleet {
 protected:
  void save_all(const std::vector<ResultFile>& files, const std::string& name = "pairs") const {
    for (std::size_t index = 0; index < files.size(); ++index)
      save(fmt::format("out/{}-{}.json", name, index), files[index]);
  }

  MadeUpJob job{.hosts = 6, .gpus = 2, .first_host = 1};
};

TEST_F(FleetLinks, PassBesideTheOrdinaryFilesInEitherLayout) {
  for (const std::vector<ResultFile>& files : {job.pairs(), split_by_rank(job.pairs())}) {
    save_all(files);
    save_all(split_by_rank(job.all_reduce(180)), "sums");
    EXPECT_THAT(problems("--expect-hosts n[1-6] --expect-devices 2"), IsEmpty());
    const std::vector<std::string> lines = lines_of(run("fleet out").out);
    EXPECT_EQ(lines.front(), "PASS: 12 ok (12 devices on 6 hosts; a drop counts above 2%)");
    EXPECT_THAT(lines, Contains(HasSubstr("between nodes 60 60 48")));
  }
}

TEST_F(FleetLinks, PassWithoutOrdinaryFiles) {
  nodes.clear();
  save_all(split_by_rank(job.pairs()));
  const Outcome outcome = run("fleet out --expect-hosts n[1-6] --expect-devices 2");
  EXPECT_EQ(lines_of(outcome.out).front(), "PASS: 12 ok (12 devices on 6 hosts; a drop counts above 2%)");
}

TEST_F(FleetLinks, ALostFileOfASumIsNoPass) {
  std::vector<ResultFile> files = split_by_rank(job.all_reduce(180));
  files.pop_back();
  save_all(files, "sums");
  save_nodes();
  const Outcome outcome = run("fleet out");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("no file has the results of 1 rank in a job of 12"));
}

TEST_F(FleetLinks, ARepairedLinkMayBeMeasuredAgainAtALargerSize) {
  MadeUpJob later = job;
  later.id = "job-2";
  later.started = "2026-01-01T02:20:00Z";
  std::vector<ResultFile> files = later.pairs();
  for (ResultFile& file : files) {
    for (Result& result : file.results) result.axes.set("size", std::uint64_t{1} << 33U);
  }
  job.slow_link({3, 0}, {3, 1}, 0.5);
  save_all(job.pairs());
  save_all(files, "later");
  EXPECT_THAT(problems(), IsEmpty());
}

TEST_F(FleetLinks, ReachEveryOutput) {
  job.slow_gpu({2, 1}, false, 0.5);
  job.slow_link({3, 0}, {3, 1}, 0.5);
  job.slow_link({4, 0}, {5, 1}, 0.5);
  save_all(job.pairs());
  EXPECT_THAT(problems(), ElementsAre("outlier n2 cuda:1", "outlier n3 cuda:0", "outlier n4 cuda:0"));
  const Outcome outcome = run("fleet out --bad-hosts bad.txt -o fleet.xml -o fleet.csv -o fleet.json");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("FAIL: 3 outliers, 11 ok (12 devices"),
                                 HasSubstr("the GPU is slow in 10 of 10 pairs between nodes")));
  EXPECT_EQ(folder.read("bad.txt"), "n2,n3\n");
  EXPECT_THAT(folder.read("fleet.xml"), AllOf(HasSubstr(R"(failures="3" errors="0")"),
                                              HasSubstr(R"(name="n2 cuda:1 0000:02:00.0 GPU-n2-1"><failure)"),
                                              HasSubstr(R"(name="n4 cuda:0 to n5 cuda:1"><failure)")));
  EXPECT_THAT(folder.read("fleet.csv"), HasSubstr(",link,n5,cuda:1,1"));
  const Json link = Json::parse(folder.read("fleet.json"))["problems"].items().back();
  EXPECT_EQ(link["peer_host"], "n5");
  EXPECT_EQ(link["value"], 24.0);
  EXPECT_EQ(link["peers_median"], 48.0);
}

TEST_F(FleetLinks, TellGpusApartThatAllHaveOneId) {
  job.slow_gpu({2, 1}, false, 0.5);
  save_all(split_by_rank(job.pairs()));
  save_nodes();
  EXPECT_THAT(run("fleet out --format junit").out, HasSubstr(R"(0000:02:00.0 GPU-n2-1"><failure)"));
}

TEST_F(FleetLinks, HideNoFaultOfTheOrdinaryRuns) {
  save_all(job.pairs());
  slow_down(nodes[0], "cuda:1", "", 0.9);
  nodes[1].complete = false;
  for (DeviceRecord& device : nodes[2].devices) device.properties.set("power_limit_watts", 300);
  nodes[3].devices.pop_back();
  std::erase_if(nodes[3].results, [](const Result& result) { return result.device == "cuda:1"; });
  nodes[4].run.started = "2025-12-01T02:00:00Z";
  EXPECT_THAT(problems(), ElementsAre("faulty n3 cuda:0", "faulty n3 cuda:1", "outlier n1 cuda:1", "missing n4",
                                      "incomplete n2 cuda:0", "incomplete n2 cuda:1", "stale n5"));
}

TEST_F(FleetLinks, OnFewerGpusOrHoursLaterContradictNothing) {
  job.gpus = 1;
  job.started = "2026-01-01T09:00:00Z";
  save_all(job.pairs());
  EXPECT_THAT(problems("--expect-devices 2"), IsEmpty());
}

TEST_F(FleetLinks, NeitherKindOfFileStandsInForTheOther) {
  save_all(job.pairs());
  nodes.pop_back();
  EXPECT_THAT(problems("--expect-hosts n[1-6]"), ElementsAre("skipped n6"));
  save("out/n6.json", [&] {
    ResultFile sixth = nodes.back();
    sixth.run.host = "n6";
    for (DeviceRecord& device : sixth.devices) device.uuid = device.uuid->replace(5, 1, "6");
    return sixth;
  }());
  EXPECT_THAT(problems(), IsEmpty());
  // The sixth host's pairs are now from an earlier job.
  job.started = "2025-12-01T02:00:00Z";
  save_all(job.pairs());
  EXPECT_THAT(run("fleet out").out, HasSubstr("The collectives are from 2025-12-01T02:00:00Z or earlier"));
  save_all(MadeUpJob{.hosts = 5, .gpus = 2, .first_host = 1, .id = "job-2"}.pairs());
  EXPECT_THAT(problems(), ElementsAre("skipped n6"));
}

TEST_F(FleetLinks, DoNotPassWithALostFile) {
  std::vector<ResultFile> files = split_by_rank(job.pairs());
  files.erase(files.begin() + 4);
  save_all(files);
  EXPECT_THAT(problems(), ElementsAre("skipped n3"));
  EXPECT_EQ(run("fleet out").exit_code, 3);
  EXPECT_EQ(run("fleet out --host n1,n2").exit_code, 0);
}

TEST_F(FleetLinks, AJobThatFailsBlamesNoPartner) {
  std::vector<ResultFile> files = job.pairs();
  for (ResultFile& file : files) {
    file.complete = false;
    file.results.clear();
    file.run.properties.set("stopped", "rank 4 on n3 never came");
  }
  files.erase(files.begin() + 2);
  save_all(files);
  EXPECT_THAT(problems(), ElementsAre("incomplete", "skipped n3"));
  EXPECT_THAT(cause(), AllOf(HasSubstr("10 ranks on n1, n2"), HasSubstr("rank 4 on n3 never came")));
  EXPECT_EQ(run("fleet out --bad-hosts bad.txt").exit_code, 3);
  EXPECT_EQ(folder.read("bad.txt"), "");
}

TEST_F(FleetLinks, WrongDataIsADevicesUnlessAllHaveIt) {
  std::vector<ResultFile> files = job.all_reduce(180);
  const auto spoil = [](Result& result) {
    mark_failed(result, "wrong at element 7");
    result.wrong_data = true;
  };
  spoil(files[1].results.back());
  save_all(files);
  EXPECT_THAT(problems(), ElementsAre("wrong-data n2 cuda:1"));
  for (ResultFile& file : files) spoil(file.results.front());
  save_all(files);
  EXPECT_THAT(problems(), ElementsAre("wrong-data"));
  EXPECT_EQ(run("fleet out").exit_code, 1);
}

TEST_F(FleetLinks, ASharedGpuIsNotSlow) {
  job.slow_gpu({2, 1}, false, 0.5);
  std::vector<ResultFile> files = job.pairs();
  files[1].results.back().add_flag(flag::shared);
  save_all(files);
  EXPECT_THAT(problems(), ElementsAre("shared n2 cuda:1"));
}

TEST_F(FleetLinks, JobsOfOneNodeAreComparedWithEachOtherAndNotWithLargerOnes) {
  save_all(job.all_reduce(40), "cluster");
  for (std::uint32_t host = 1; host <= 6; ++host) {
    const std::string id = fmt::format("node{}", host);
    save_all(MadeUpJob{.gpus = 2, .first_host = host, .id = id}.all_reduce(host == 4 ? 150 : 360), id);
  }
  EXPECT_THAT(problems(), ElementsAre("outlier n4"));
  EXPECT_THAT(cause(), HasSubstr("--test pairs"));
}

TEST_F(FleetLinks, SayThatTwoRanksWereNotJudged) {
  save_all(MadeUpJob{.gpus = 2}.pairs());
  const Outcome outcome = run("fleet out");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("2 no-peers"), HasSubstr("Two ranks have one pair"), Not(HasSubstr(" ok"))));
}

TEST_F(FleetLinks, CompareCannotJudgeJobsOfDifferentSizes) {
  save("small.json", MadeUpJob{.gpus = 2}.all_reduce(360).front());
  save("large.json", MadeUpJob{.hosts = 4, .gpus = 2, .id = "job-2"}.all_reduce(40).front());
  const Outcome outcome = run("compare small.json large.json");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("it ran on 8 ranks"));
}

}  // namespace
}  // namespace scratchmark::test
