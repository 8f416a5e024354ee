#include "tools/measure/job/job_diagnosis.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace scratchmark::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::StartsWith;

/// 128 nodes with a process of two GPUs each, all at the same step.
class JobDiagnosis : public testing::Test {
 protected:
  void SetUp() override {
    for (std::size_t index = 0; index < processes.size(); ++index) {
      const std::string host = fmt::format("n{}", index);
      processes[index].status = members.processes.emplace_back(
          ProcessStatus{.host = host, .node = host, .devices = {"cuda:0", "cuda:1"}, .steps = {9, 9}});
    }
  }

  [[nodiscard]] Diagnosis diagnosis(double idle_seconds) const {
    return diagnose_job({processes, 0.25, idle_seconds, &members});
  }
  [[nodiscard]] Holdup holdup() const { return diagnosis(1).holdup.value_or(Holdup{}); }

  std::vector<ObservedProcess> processes{128};
  JobMembers members;
};

TEST_F(JobDiagnosis, GivesUpOnASilentProcessOnlyIfTheRanksWaitToo) {
  processes[70].unchanged_readings = 100;
  EXPECT_THAT(holdup(),
              FieldsAre(StartsWith("the process of ranks 140 to 141 (n70) has gone silent"), ElementsAre("n70")));
  EXPECT_FALSE(diagnosis(1).is_final);
  EXPECT_TRUE(diagnosis(25).is_final);
  processes[70].unchanged_readings = 20;
  EXPECT_FALSE(diagnosis(25).is_final);
}

TEST_F(JobDiagnosis, BlamesAHostOnlyForAFewLaggards) {
  EXPECT_THAT(holdup(), FieldsAre(StartsWith("all 256 ranks wait"), IsEmpty()));
  const auto hold_back = [&](std::size_t process) {
    processes[process].status = members.processes[process];
    if (auto& status = processes[process].status) status->steps = {9, 8};
  };
  hold_back(5);
  EXPECT_THAT(holdup(), FieldsAre(StartsWith("rank 11 (n5 cuda:1) has not"), ElementsAre("n5")));
  for (std::size_t process = 6; process < 30; ++process) hold_back(process);
  EXPECT_THAT(holdup(), FieldsAre(testing::HasSubstr("and 17 more have not"), IsEmpty()));
}

TEST(SlurmLayout, IsTakenOnlyIfItAddsUp) {
  EXPECT_THAT(slurm_layout("n[08-10]", "8(x2),4", 20),
              ElementsAre(FieldsAre("n08", 8), FieldsAre("n09", 8), FieldsAre("n10", 4)));
  EXPECT_THAT(slurm_layout("n[08-10]", "1(x3)", 24), IsEmpty());
  EXPECT_THAT(slurm_layout("n[08-", "8(x", 8), IsEmpty());
  EXPECT_THAT(slurm_layout("", "", 8), IsEmpty());
}

}  // namespace
}  // namespace scratchmark::test
