#include "tools/health/file_health.hpp"

#include "tests/support/made_up_runs.hpp"

namespace scratchmark::test {
namespace {

ExitCode verdict_on_uneven_burns(const Value& partition) {
  ResultFile file = made_up_run();
  file.devices.front().properties.set("partition", partition);
  file.devices.push_back(made_up_run(1, "GPU-b").devices.front());
  file.devices.back().properties.set("partition", partition);
  file.devices.back().id = "cuda:1";
  file.results = {made_up_result("burn", {{"test", "steady"}}, 100, metric::teraflops),
                  made_up_result("burn", {{"test", "steady"}}, 70, metric::teraflops)};
  file.results.back().device = "cuda:1";
  return FileHealth{file}.exit_code();
}

TEST(FileHealth, HoldsTheBurnsOfWholeGpusAgainstEachOtherButNotThoseOfPartitions) {
  EXPECT_EQ(verdict_on_uneven_burns({}), ExitCode::bad_verdict);
  EXPECT_EQ(verdict_on_uneven_burns("CPX/NPS1"), ExitCode::fine);
}

}  // namespace
}  // namespace scratchmark::test
