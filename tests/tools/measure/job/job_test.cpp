#include <fmt/core.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <thread>

#include "common/wall_clock.hpp"
#include "tests/support/collective_fixture.hpp"

// Collectives among several processes.
namespace scratchmark::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;

class RanksOfAJob : public WithCollectives {
 protected:
  /// The second case starts with a rank's ninth operation.
  static inline const std::string two_cases = "--test all-reduce --size 1KiB,2KiB ";

  /// As srun would start it, with a node for each rank.
  Process& start(int rank, int ranks, const std::string& line, const Environment& more = {}, int step = 0) {
    Environment variables =
        words(fmt::format("SLURM_PROCID={0} SLURM_LOCALID={0} SLURM_STEP_NUM_TASKS={1} SLURM_JOB_ID=7 "
                          "SLURM_STEP_ID={2} SLURMD_NODENAME=n{0} SLURM_STEP_NODELIST=n[0-{3}] "
                          "SLURM_STEP_TASKS_PER_NODE=1(x{1})",
                          rank, ranks, step, ranks - 1));
    std::ranges::copy(more, std::back_inserter(variables));
    const std::string devices = line.find("--device") == std::string::npos ? "--device local-rank" : "";
    return processes.emplace_back(scratchmark_command(words(fmt::format("{}{} --rendezvous meet -o {}-{{rank}}.json {}",
                                                                        collective, devices, step, line))),
                                  folder.path(), with_library(variables));
  }

  /// Waits for all that were started.
  std::vector<Outcome> outcomes() {
    std::vector<Outcome> all;
    for (; !processes.empty(); processes.pop_front()) {
      all.push_back(processes.front().wait());
      EXPECT_THAT(all.back().err, testing::Not(HasSubstr("misuse")));
    }
    return all;
  }

  void expect_all_to_pass() {
    for (const Outcome& outcome : outcomes()) EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  }

  static void expect_to_give_up(const Outcome& outcome, const std::string& pattern) {
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_THAT(outcome.err, ContainsRegex(pattern));
  }

  void expect_only_the_first_case(int rank) const {
    const Json file = json_in(fmt::format("0-{}.json", rank));
    EXPECT_EQ(file["complete"], false);
    ASSERT_EQ(file["results"].size(), 1U);
    EXPECT_EQ(file["results"][0]["verified"], true);
    EXPECT_EQ(file["run"]["waited_for"], file["run"]["host"]);
  }

  [[nodiscard]] fs::path job_folder() const { return fs::directory_iterator{folder.path() / "meet"}->path(); }

  std::deque<Process> processes;
};

TEST_F(RanksOfAJob, RunEveryTestUnderOpenMpiAndLeaveNothingBehind) {
  if (Process{{"mpirun.openmpi", "--version"}, folder.path()}.wait().exit_code != 0)
    GTEST_SKIP() << "Open MPI is not installed";
  Arguments command = words(
      "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -n 4 --mca plm isolated --mca "
      "oob_tcp_if_include lo");
  std::ranges::copy(
      scratchmark_command(words("-b collective --device local-rank --rendezvous meet -o out/{rank}.json "
                                "--size 32KiB --test all-reduce,all-gather,reduce-scatter,all-to-all,pairs")),
      std::back_inserter(command));
  const Outcome outcome = Process{command, folder.path(), with_library()}.wait();
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  for (int rank = 0; rank < 4; ++rank) {
    const Json results = json_in(fmt::format("out/{}.json", rank))["results"];
    ASSERT_EQ(results.size(), 5U);
    for (const Json& result : results.items()) {
      EXPECT_EQ(result["verified"], true);
      EXPECT_NEAR(result["value"].number(), stand_in::rccl_bytes_per_second / 1e9, 1e-6);
      EXPECT_EQ(result["resolved"]["rank"], rank);
      EXPECT_EQ(result["resolved"]["job"], json_in("out/0.json")["results"][0]["resolved"]["job"]);
    }
  }
  EXPECT_TRUE(fs::is_empty(folder.path() / "meet"));
  EXPECT_EQ(run("fleet out --expect-devices 4").exit_code, 0);
}

TEST_F(RanksOfAJob, AreNumberedAcrossProcessesWithSeveralGpus) {
  start(1, 2, "--test pairs,all-to-all --size 1KiB --device hip:3");
  start(0, 2, "--test pairs,all-to-all --size 1KiB --device hip:1,hip:0");
  expect_all_to_pass();
  const Json last = json_in("0-1.json")["results"][0];
  EXPECT_EQ(last["resolved"]["rank"], 2);
  EXPECT_THAT(last["links"][0]["devices"].texts(), testing::ElementsAre("hip:1", "hip:0"));
}

TEST_F(RanksOfAJob, KeepApartFromASimultaneousJob) {
  // Each job's first rank would find the other's second.
  start(0, 2, two_cases, {}, 0);
  start(1, 2, two_cases, {}, 1);
  std::this_thread::sleep_for(std::chrono::seconds{1});
  start(1, 2, two_cases, {}, 0);
  start(0, 2, two_cases, {}, 1);
  expect_all_to_pass();
  const auto job_in = [&](const char* file) { return json_in(file)["results"][0]["resolved"]["job"].text(); };
  EXPECT_EQ(job_in("0-0.json"), job_in("0-1.json"));
  EXPECT_EQ(job_in("1-0.json"), job_in("1-1.json"));
  EXPECT_NE(job_in("0-0.json"), job_in("1-0.json"));
}

TEST_F(RanksOfAJob, IgnoreTheFilesOfAnEarlierJobOfTheSameNameWhichOnlyTheUserCanRead) {
  for (const int first : {0, 1}) {
    for (const int rank : {0, 1}) start(rank, 2, two_cases, {fault(first == 0 ? "kill -1 0" : "error -1 0")});
    outcomes();
    EXPECT_EQ(fs::status(job_folder()).permissions(), fs::perms::owner_all);
    EXPECT_EQ(fs::status(job_folder() / "members").permissions(), fs::perms::owner_read | fs::perms::owner_write);
    start(first, 2, two_cases);
    std::this_thread::sleep_for(std::chrono::milliseconds{1500});
    start(1 - first, 2, two_cases);
    expect_all_to_pass();
  }
}

TEST_F(RanksOfAJob, RefuseAFolderThatOthersCanEnter) {
  start(0, 2, "--rank-timeout 100ms");
  outcomes();
  const fs::path own = job_folder();
  fs::permissions(own, fs::perms::others_exec, fs::perm_options::add);
  start(0, 2, "");
  expect_to_give_up(outcomes().front(), "is not private to this user");
  fs::remove_all(own);
  fs::create_directory_symlink(messages.path(), own);
  start(0, 2, "");
  expect_to_give_up(outcomes().front(), "cannot use meet/scratchmark-");
  EXPECT_THAT(messages.names(), IsEmpty());
}

TEST_F(RanksOfAJob, NameOneThatNeverComes) {
  for (const std::string limit : {"--time-limit 3s", "--rank-timeout 3s"}) {
    const WallClock clock;
    for (const int rank : {0, 2}) start(rank, 3, limit);
    for (const Outcome& outcome : outcomes())
      expect_to_give_up(outcome, "rank 1 has not come to the rendezvous \\(expected on n1\\)");
    EXPECT_LT(clock.seconds(), 8);
  }
  start(1, 2, "--rank-timeout 1s");
  expect_to_give_up(outcomes().front(), "rank 0 has not come to the rendezvous \\(expected on n0\\)");
}

TEST_F(RanksOfAJob, LearnAtOnceWhyOneCannotStart) {
  for (const int broken : {0, 2}) {
    for (int rank = 0; rank < 3; ++rank) start(rank, 3, rank == broken ? "--device hip:9" : "");
    const std::vector<Outcome> all = outcomes();
    expect_to_give_up(all[1], fmt::format("rank {} \\(.*\\) has stopped: there is no device hip:9", broken));
  }
}

TEST_F(RanksOfAJob, RefuseToRunDifferentCasesOrTwiceAsOneRank) {
  start(0, 2, "--size 1KiB");
  start(1, 2, "--size 2KiB");
  for (const Outcome& outcome : outcomes()) expect_to_give_up(outcome, "rank 1 .* has other cases");
  start(1, 2, "--rank-timeout 5s");
  start(1, 2, "--rank-timeout 5s", {"SLURM_STEP_ID=0"}, 1);
  const std::vector<Outcome> twins = outcomes();
  EXPECT_THAT(twins[0].err + twins[1].err, HasSubstr("another process is rank 1"));
}

TEST_F(RanksOfAJob, NameOneThatDiesOrHangsWithinTheTimeLimitAndKeepTheFinishedCases) {
  for (const auto& [kind, culprit, cause] :
       {std::tuple{"kill", 0, "has gone silent"}, {"kill", 2, "has gone silent"}, {"hang", 2, "has not got as far"}}) {
    const WallClock clock;
    for (int rank = 0; rank < 3; ++rank)
      start(rank, 3, two_cases + "--time-limit 6s", {fault(fmt::format("{} {} 9", kind, culprit))});
    const std::vector<Outcome> all = outcomes();
    EXPECT_LT(clock.seconds(), 10);
    for (const int rank : {1, 2 - culprit}) {
      expect_to_give_up(all[static_cast<std::size_t>(rank)],
                        fmt::format("rank {0} \\([^ ]+ hip:{0}\\) {1}", culprit, cause));
      expect_only_the_first_case(rank);
    }
  }
}

TEST_F(RanksOfAJob, GiveUpOnADeadOneWithoutAnyLimit) {
  const WallClock clock;
  for (int rank = 0; rank < 3; ++rank) start(rank, 3, two_cases, {fault("kill 1 9")});
  expect_to_give_up(outcomes().back(), "gave up .* rank 1 .* has gone silent");
  EXPECT_LT(clock.seconds(), 60);
  expect_only_the_first_case(2);
}

TEST_F(RanksOfAJob, BlameTheDeadOneAndNotThoseWhoseLibraryReportsIt) {
  for (int rank = 0; rank < 3; ++rank) start(rank, 3, two_cases, {fault(rank == 2 ? "kill 2 9" : "error -1 9")});
  expect_to_give_up(outcomes()[1], "gave up .*: rank 2 .* has gone silent");
  for (int rank = 0; rank < 3; ++rank) start(rank, 3, two_cases, {fault("error 2 9")});
  for (const Outcome& outcome : outcomes()) expect_to_give_up(outcome, "rank 2 .* failed: ncclAllReduce: system error");
  expect_only_the_first_case(1);
}

TEST_F(RanksOfAJob, StayInStepWhenOneSkipsACaseOrFindsWrongData) {
  const std::string cases = "--test all-reduce --size 64KiB,1KiB,2KiB";
  start(0, 2, cases);
  start(1, 2, cases + " --scratch 1MiB", {fault("flip 1 3")});
  const std::vector<Outcome> all = outcomes();
  EXPECT_EQ(all[0].exit_code, 0) << all[0].err;
  EXPECT_EQ(all[1].exit_code, 1) << all[1].err;
  const Json healthy = json_in("0-0.json")["results"];
  EXPECT_EQ(healthy[0]["status"], "skipped");
  EXPECT_THAT(healthy[0]["reason"].text(), ContainsRegex("rank 1 .* could not run this case"));
  EXPECT_EQ(healthy[1]["status"], "skipped");
  EXPECT_EQ(json_in("0-1.json")["results"][2]["status"], "ok");
}

TEST_F(RanksOfAJob, NeedALauncherThatCountsThemAndNamesTheJob) {
  const auto complaint = [&](const std::string& variables, const std::string& line = "") {
    const Outcome outcome = run("-b collective --rendezvous meet " + line, words(variables));
    EXPECT_EQ(outcome.exit_code, 2);
    return outcome.err;
  };
  EXPECT_THAT(complaint(""), HasSubstr("needs a launcher"));
  EXPECT_THAT(complaint("SLURM_PROCID=0 SLURM_JOB_ID=1"), HasSubstr("SLURM_STEP_NUM_TASKS"));
  EXPECT_THAT(complaint("PMI_RANK=2 PMI_SIZE=2 SCRATCHMARK_JOB=a"), HasSubstr("PMI_SIZE, from 3"));
  EXPECT_THAT(complaint("PMI_RANK=0 PMI_SIZE=2 SLURM_JOB_ID=1"), HasSubstr("set SCRATCHMARK_JOB"));
  EXPECT_THAT(complaint("PMI_RANK=0 PMI_SIZE=2 SCRATCHMARK_JOB=a", "-b stream"), HasSubstr("run stream in a step"));
  const Outcome dry = run("-b collective --rendezvous meet --dry-run --size 1KiB --device hip:0,hip:1",
                          with_library(words("PMI_RANK=1 PMI_SIZE=3 SCRATCHMARK_JOB=a")));
  EXPECT_THAT(dry.out, HasSubstr("rank=3 ranks=6"));
  EXPECT_THAT(folder.names(), IsEmpty());
}

}  // namespace
}  // namespace scratchmark::test
