#include <fmt/core.h>

#include "tests/support/made_up_links.hpp"
#include "tests/tools/report/report_fixture.hpp"

namespace scratchmark::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ReportLinks : public ReportSections {
 protected:
  void save_all(const std::vector<ResultFile>& files, const std::string& name) const {
    for (const ResultFile& file : files) save(fmt::format("runs/{}-{}.json", name, &file - files.data()), file);
  }
};

TEST_F(ReportLinks, NumbersEachPairOfANodeAndMarksTheSlowOne) {
  MadeUpJob job;
  save_all(job.pairs(), "pairs");
  EXPECT_THAT(section("Is every link"), AllOf(HasSubstr("8 ranks on n0: 28 pairs."), Not(HasSubstr(">slow<"))));
  job.slow_link({0, 2}, {0, 5}, 0.5);
  save_all(job.pairs(), "pairs");
  EXPECT_THAT(section("Is every link"), AllOf(HasSubstr("cuda:5 and cuda:2: 185 GB/s, 1 of 1 slow"),
                                              HasSubstr("cuda:0 and cuda:1: 370 GB/s<"), HasSubstr(">slow<")));
  EXPECT_THAT(folder.read("page.html"), HasSubstr("1 finding needs attention"));
}

TEST_F(ReportLinks, DrawsALargeJobByHostInLittleSpace) {
  MadeUpJob job{.hosts = 32, .noise = 0.01, .rounds = 40};
  job.slow_node(7, false, 0.5);
  save_all(job.pairs(), "pairs");
  const std::string drawn = section("Is every link");
  EXPECT_THAT(drawn, AllOf(HasSubstr("A row is a host"), HasSubstr("not measured"), HasSubstr("<td>n7</td>")));
  EXPECT_LT(drawn.size(), 20'000U);
}

TEST_F(ReportLinks, KeepsAHostsNameText) {
  MadeUpJob job{.hosts = 4, .gpus = 1};
  job.slow_node(0, false, 0.5);
  std::vector<ResultFile> files = job.pairs();
  files.front().run.host = hostile_name;
  save_all(files, "pairs");
  EXPECT_THAT(section("Is every link"), AllOf(HasSubstr("&lt;b&gt;"), Not(HasSubstr("<b>|"))));
}

TEST_F(ReportLinks, DrawsACurveForEachSizeOfJobBesideAnImport) {
  save_all(MadeUpJob{}.all_reduce(460), "node");
  save_all(MadeUpJob{.hosts = 2, .id = "job-2"}.all_reduce(320), "cluster");
  folder.write(
      "log",
      "# Collective test starting: all_reduce_perf\n# Rank 0 Pid 1 on a device 0 [0x01] Card\n"
      "# Rank 1 Pid 1 on a device 1 [0x02] Card\n# size count type redop root time algbw busbw #wrong\n"
      "1048576 262144 float sum -1 52.4 20.00 20.00 0\n1073741824 268435456 float sum -1 4668 230.00 230.00 0\n"
      "# Avg bus bandwidth : 125\n");
  ASSERT_EQ(run("import log -o runs/theirs.json").exit_code, 0);
  EXPECT_THAT(section("Collectives"),
              AllOf(HasSubstr("8 x Model X: 460 GB/s at 1 GiB"), HasSubstr("16 x Model X on 2 hosts: 320 GB/s"),
                    HasSubstr("2 x Card (imported from nccl-tests): 230 GB/s")));
  EXPECT_EQ(section("Sweeps"), "");
}

}  // namespace
}  // namespace scratchmark::test
