#include "tools/measure/check/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <system_error>

#include "common/wall_clock.hpp"

namespace scratchmark::check {
namespace {

struct Message {
  ExitCode code;
  bool is_final;
};

bool send(int to_parent, Message message) { return write(to_parent, &message, sizeof message) == sizeof message; }

[[noreturn]] void child_main(int to_parent, const std::function<void(const ExitChild&)>& work) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  work(ExitChild{to_parent});
  std::abort();
}

/// Blocks the termination signals and SIGCHLD, so that they can be polled.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigemptyset(&blocked_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&blocked_, signal);
    pthread_sigmask(SIG_BLOCK, &blocked_, &earlier_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { release(); }

  void release() const { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }
  /// Returns the next signal, or a negative number after a short timeout.
  [[nodiscard]] int next() const {
    constexpr timespec moment{.tv_sec = 0, .tv_nsec = 10'000'000};
    return sigtimedwait(&blocked_, nullptr, &moment);
  }

 private:
  sigset_t blocked_{};
  sigset_t earlier_{};
};

ExitCode wait_for(pid_t child, int from_child, double limit_seconds, const BlockedSignals& signals) {
  // For a child that cannot even report its verdict, as when its output is on a hung file system.
  constexpr double grace_seconds = 2;
  // A driver may take some seconds to release the memory of many GPUs.
  constexpr double max_exit_seconds = 30;
  std::optional<ExitCode> code;
  bool has_fault = false;
  for (const WallClock clock;;) {
    if (const int signal = signals.next(); signal > 0 && signal != SIGCHLD) {
      kill(child, signal);
      // Under nohup the child ignores SIGHUP.
      if (signal != SIGHUP) limit_seconds = std::min(limit_seconds, clock.seconds());
    }
    int status = 0;
    const bool ended = waitpid(child, &status, WNOHANG) != 0;
    for (Message sent{}; read(from_child, &sent, sizeof sent) == sizeof sent;) {
      has_fault = has_fault || sent.code == ExitCode::bad_verdict;
      if (!sent.is_final) continue;
      code = sent.code;
      limit_seconds = std::min(limit_seconds, clock.seconds() + max_exit_seconds);
    }
    // Until the child has ended, the GPUs are not free for the job that comes next.
    if (code && ended) return *code;
    if (ended)
      throw ChildDied(fmt::format("the measuring process was ended by signal {}", WTERMSIG(status)), has_fault);
    if (clock.seconds() < limit_seconds + (code ? 0 : grace_seconds)) continue;
    kill(child, SIGKILL);
    if (code) return *code;
    throw MeasurementError("the measuring process gave no verdict in time");
  }
}

}  // namespace

void ExitChild::operator()(ExitCode code) const {
  // Otherwise a reader of these pipes would wait for the stuck process too.
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  std::_Exit(send(to_parent_, {code, true}) ? static_cast<int>(code) : EXIT_FAILURE);
}

void ExitChild::report_fault() const { send(to_parent_, {ExitCode::bad_verdict, false}); }

ExitCode run_in_child(double limit_seconds, const std::function<void(const ExitChild&)>& work) {
  // If a standard file descriptor were closed, the pipe would reuse its number, and output would be read as the exit
  // code.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  const BlockedSignals signals;
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
  if (child < 0)
    throw MeasurementError("cannot start the measuring process: " + std::generic_category().message(errno));
  if (child == 0) {
    signals.release();
    child_main(ends[1], work);
  }
  close(ends[1]);
  const ExitCode code = wait_for(child, ends[0], limit_seconds, signals);
  close(ends[0]);
  return code;
}

}  // namespace scratchmark::check
