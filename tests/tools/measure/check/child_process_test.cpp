#include "tools/measure/check/child_process.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

namespace scratchmark::check {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ChildProcess, GivesTheCodeThatItLeavesWith) {
  EXPECT_EQ(run_in_child(1000, [](const ExitChild& exit_child) { exit_child(ExitCode::bad_verdict); }),
            ExitCode::bad_verdict);
}

TEST(ChildProcess, ACrashIsNoVerdict) {
  EXPECT_THAT([] { run_in_child(1000, [](const ExitChild&) { kill(getpid(), SIGKILL); }); },
              ThrowsMessage<MeasurementError>(HasSubstr("ended by signal 9")));
}

TEST(ChildProcess, OneThatIsStuckIsNotWaitedFor) {
  EXPECT_THAT([] { run_in_child(0, [](const ExitChild&) { kill(getpid(), SIGSTOP); }); },
              ThrowsMessage<MeasurementError>(HasSubstr("no verdict in time")));
}

TEST(ChildProcess, AFaultThatItReportedOutlivesItsDeath) {
  const auto die_after_a_fault = [](const ExitChild& exit_child) {
    exit_child.report_fault();
    kill(getpid(), SIGKILL);
  };
  EXPECT_THAT([&] { run_in_child(1000, die_after_a_fault); },
              testing::Throws<ChildDied>(testing::Field(&ChildDied::had_found_fault, true)));
}

}  // namespace
}  // namespace scratchmark::check
