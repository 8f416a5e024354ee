#include "tools/measure/accept/accept_run.hpp"

#include <fmt/core.h>

#include <atomic>
#include <limits>
#include <ostream>

#include "common/text.hpp"
#include "common/units.hpp"
#include "common/wall_clock.hpp"
#include "tools/measure/accept/accept_files.hpp"
#include "tools/measure/accept/accept_report.hpp"
#include "tools/measure/accept/acceptor.hpp"
#include "tools/measure/check/child_process.hpp"
#include "tools/measure/check/preparation.hpp"
#include "tools/measure/run/progress.hpp"
#include "tools/measure/run/run_identity.hpp"
#include "tools/measure/run/watchdog.hpp"

namespace scratchmark::accept {
namespace {

constexpr double default_burn_seconds = 60;
constexpr double default_stage_limit_seconds = 300;

class AcceptRun {
 public:
  AcceptRun(const Options& options, const Context& context)
      : options_{options},
        context_{context},
        limit_seconds_{options.parsed("time-limit", parse_duration)},
        settings_{target_settings_of(options, context.catalogue),
                  options.parsed("duration", parse_duration).value_or(default_burn_seconds),
                  options.parsed("stage-limit", parse_duration).value_or(default_stage_limit_seconds)},
        acceptor_{{describe_run(context.command_line, options.text("label")),
                   options.count("expect-devices", check::max_devices)},
                  settings_,
                  context},
        files_{options, acceptor_.so_far().node.run} {
    if (limit_seconds_ && *limit_seconds_ <= settings_.burn_seconds) {
      throw UsageError(fmt::format("--time-limit leaves no time for a burn of {:g} s: raise it, or lower --duration",
                                   settings_.burn_seconds));
    }
  }

  ExitCode run() {
    if (options_.is_on("dry-run")) {
      floors_.emplace(options_, schema_);
      for (const StagePlan& plan : stage_plans()) context_.out << plan.name << '\n';
      return ExitCode::fine;
    }
    try {
      // The verdict needs the counters once more, which may take some seconds.
      constexpr double reserve_seconds = 10;
      return check::run_in_child(limit_seconds_.value_or(std::numeric_limits<double>::infinity()) + reserve_seconds,
                                 [this](const check::ExitChild& exit_child) { work(exit_child); });
    } catch (const check::ChildDied& error) {
      // The files hold the stages that had ended, and no pass.
      context_.out << fmt::format(
          "{}{}\n", error.had_found_fault ? "FAIL: a stage failed, and then " : "UNKNOWN: ", error.what());
      return error.had_found_fault ? ExitCode::bad_verdict : ExitCode::not_measured;
    }
  }

 private:
  void work(const check::ExitChild& exit_child) {
    exit_child_ = &exit_child;
    const auto conclude = [&](const std::function<ExitCode()>& report_verdict) {
      // Never unlocked, so that only one thread reports a verdict.
      output_mutex_.lock();
      ExitCode code = report_verdict();
      if (!context_.out.flush() && code == ExitCode::fine) code = ExitCode::not_measured;
      exit_child(code);
      return code;
    };
    std::optional<Watchdog> watchdog;
    try {
      watchdog.emplace(
          limit_seconds_, [&] { watch_discovery(conclude); },
          [&](const std::string& why) { return conclude([&] { return verdict(why, false); }); });
      accept_devices();
      conclude([&] { return verdict(std::nullopt, false); });
    } catch (const UsageError& error) {
      conclude([&] {
        files_.close();
        context_.notify(fmt::format("error: {}", error.what()));
        return ExitCode::bad_usage;
      });
    } catch (const std::exception& error) {
      conclude([&] { return verdict(error.what(), false); });
    }
  }

  /// The stages have their own limit. Before them, a runtime may hang while it looks for its devices.
  void watch_discovery(const std::function<ExitCode(const std::function<ExitCode()>&)>& conclude) {
    if (clock_.seconds() < discovery_deadline_) return;
    conclude([&] { return verdict(fmt::format("it took over {:g} s to start", settings_.stage_limit_seconds), true); });
  }

  void accept_devices() {
    const check::Floors& floors = floors_.emplace(options_, schema_);
    {
      const std::scoped_lock lock{output_mutex_};
      files_.lock();
      // An earlier pass must not outlive a crash.
      files_.save(result_file_of(snapshot()), false);
    }
    check::NodeCheck node = acceptor_.so_far().node;
    discovery_deadline_ = clock_.seconds() + settings_.stage_limit_seconds;
    const std::vector<ChosenDevice> devices = check::discover(node, options_, floors, context_);
    discovery_deadline_ = std::numeric_limits<double>::infinity();
    acceptor_.accept(std::move(node), devices, floors, listeners_);
  }

  /// Call it with the lock.
  void print_stages(const Acceptance& acceptance, Stage last) {
    show_progress(context_, "");
    for (; printed_stages_ <= static_cast<std::size_t>(last); ++printed_stages_)
      context_.out << stage_lines(acceptance, static_cast<Stage>(printed_stages_)) << std::flush;
  }

  [[nodiscard]] Acceptance snapshot() const {
    Acceptance acceptance = acceptor_.so_far();
    acceptance.node.run.properties.set("seconds", clock_.seconds());
    return acceptance;
  }

  void end_stage(Stage stage) {
    // Only the verdict may write a pass.
    if (stage == Stage::health) return;
    const std::scoped_lock lock{output_mutex_};
    const Acceptance acceptance = snapshot();
    print_stages(acceptance, stage);
    const ResultFile file = result_file_of(acceptance);
    if (exit_code_of(file) == ExitCode::bad_verdict) exit_child_->report_fault();
    files_.save(file, false);
  }

  ExitCode verdict(const std::optional<std::string>& stopped, bool out_of_time) {
    acceptor_.read_counters_again();
    Acceptance acceptance = snapshot();
    acceptance.node.stopped = stopped;
    acceptance.node.out_of_time = out_of_time;
    const ResultFile file = result_file_of(acceptance);
    const std::vector<std::string> errors = files_.save(file, true);
    const ExitCode code = worse_of(exit_code_of(file), errors.empty() ? ExitCode::fine : ExitCode::not_measured);
    print_stages(acceptance, Stage::health);
    for (const std::string& message : files_.close()) context_.notify(message);
    context_.out << verdict_line(acceptance, code, errors);
    return code;
  }

  const Options& options_;
  const Context& context_;
  WallClock clock_;
  std::optional<double> limit_seconds_;
  AcceptSettings settings_;
  AxisSchema schema_{context_.catalogue};
  /// The acceptor's thresholds point into it.
  std::optional<check::Floors> floors_;
  Acceptor acceptor_;
  AcceptFiles files_;
  Acceptor::Listeners listeners_{.progressed = [this](const std::string& text) { show_progress(context_, text); },
                                 .stage_ended = [this](Stage stage) { end_stage(stage); }};
  std::atomic<double> discovery_deadline_ = std::numeric_limits<double>::infinity();
  const check::ExitChild* exit_child_ = nullptr;
  std::size_t printed_stages_ = 0;
  std::mutex output_mutex_;
};

}  // namespace

ExitCode run_accept(const Options& options, const Context& context) { return AcceptRun{options, context}.run(); }

}  // namespace scratchmark::accept
