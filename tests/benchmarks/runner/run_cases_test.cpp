#include "benchmarks/runner/run_cases.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>

#include "benchmarks/runner/case_selection.hpp"
#include "tests/support/rig.hpp"

namespace scratchmark::test {
namespace {

/// Its figure is the number of devices that are between prepare and finish.
class HeadCount final : public Workload {
 public:
  explicit HeadCount(std::atomic<int>& present) : present_{present} {}

  [[nodiscard]] Description describe() const override { return {}; }
  void prepare(Workspace& /*workspace*/) override { ++present_; }
  Sample run(Workspace& /*workspace*/, std::uint64_t /*passes*/) override { return {1.0 * present_, 1}; }
  void verify(Workspace& /*workspace*/) override {}
  void finish() override { --present_; }

 private:
  std::atomic<int>& present_;
};

class ResultLog final : public RunObserver {
 public:
  explicit ResultLog(std::vector<std::string>& seen) : seen_{seen} {}

  void starting(const std::string& /*activity*/) override {}
  void finished(Result result) override {
    seen_.push_back(fmt::format("{} {}", result.name, result.value.value_or(0)));
  }

 private:
  std::vector<std::string>& seen_;
};

class AlwaysTogether : public testing::Test {
 protected:
  void run_on_two_devices(bool together) {
    const auto plan = [this](const Case& /*chosen*/, const Target& /*target*/) {
      return std::make_unique<HeadCount>(present);
    };
    const Catalogue catalogue{{.name = "joint", .summary = "", .axes = {}, .plan = plan, .always_together = true},
                              {.name = "plain", .summary = "", .axes = {}, .plan = plan}};
    DeviceRunners runners;
    for (int device = 0; device < 2; ++device)
      runners.push_back(std::make_unique<DeviceRunner>(rig, Target{rig.info()}));
    const Selection selection = select_cases(catalogue, {.benchmarks = {"joint", "plain"}, .together = together}, {});
    ResultLog log{seen};
    (together ? run_together : run_in_turn)(runners, selection.cases, brief_rules, log, nullptr);
  }

  Rig rig;
  std::atomic<int> present = 0;
  std::vector<std::string> seen;
};

TEST_F(AlwaysTogether, RunsOnAllDevicesAtOnceAfterTheCasesThatTakeTurns) {
  run_on_two_devices(false);
  EXPECT_THAT(seen, testing::ElementsAre("plain 1", "plain 1", "joint 2", "joint 2"));
}

TEST_F(AlwaysTogether, KeepsItsNameUnderTogether) {
  run_on_two_devices(true);
  EXPECT_THAT(seen, testing::ElementsAre("joint 2", "joint 2", "plain/together:yes 2", "plain/together:yes 2"));
}

}  // namespace
}  // namespace scratchmark::test
