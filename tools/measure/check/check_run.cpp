#include "tools/measure/check/check_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <ostream>

#include "common/files.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "common/wall_clock.hpp"
#include "tools/measure/check/check_report.hpp"
#include "tools/measure/check/checker.hpp"
#include "tools/measure/check/child_process.hpp"
#include "tools/measure/check/preparation.hpp"
#include "tools/measure/run/run_file.hpp"
#include "tools/measure/run/run_identity.hpp"
#include "tools/measure/run/watchdog.hpp"

namespace scratchmark::check {
namespace {

constexpr double default_limit_seconds = 30;

/// Writes the files, then the status line, and returns the exit code.
ExitCode write_check(const NodeCheck& node, const std::vector<Output>& outputs, const Options& options,
                     const Context& context) {
  const ResultFile file = result_file_of(node);
  ExitCode code = exit_code_of(file);
  std::string summary = summary_of(node);
  for (const Output& output : outputs) {
    try {
      publish(output, file);
    } catch (const MeasurementError& error) {
      summary += fmt::format("; {}", error.what());
      if (code == ExitCode::fine) code = ExitCode::not_measured;
    }
  }
  if (options.is_on("nagios")) {
    context.out << nagios_line(code, summary, node);
    return nagios_code(code);
  }
  context.out << plain_line(code, summary);
  return code;
}

/// One check from its options to its verdict.
class CheckRun {
 public:
  CheckRun(const Options& options, const Context& context)
      : options_{options},
        context_{context},
        limit_seconds_{options.parsed("time-limit", parse_duration).value_or(default_limit_seconds)},
        settings_{target_settings_of(options, context.catalogue)},
        checker_{{describe_run(context.command_line, options.text("label")),
                  options.count("expect-devices", max_devices), options.is_on("allow-in-use")},
                 settings_} {
    if (!options.text("scratch")) settings_.scratch.kind = ScratchRequest::Kind::fixed;
    if (options.text("output")) outputs_ = outputs_of(options, checker_.so_far().run, "");
  }

  ExitCode run() {
    try {
      return run_in_child(limit_seconds_ - (reserve_seconds() / 2) - clock_.seconds(),
                          [this](const ExitChild& exit_child) { work(exit_child); });
    } catch (const ChildDied& error) {
      return verdict(error.what(), false);
    }
  }

 private:
  /// The part of the time limit that is reserved for writing the verdict and exiting.
  [[nodiscard]] double reserve_seconds() const { return std::min(0.25, limit_seconds_ / 5); }

  void work(const ExitChild& exit_child) {
    const auto conclude = [&](const std::function<ExitCode()>& report_verdict) {
      // Never unlocked, so that only one thread reports a verdict.
      exit_mutex_.lock();
      ExitCode code = report_verdict();
      if (!context_.out.flush() && code == ExitCode::fine) code = ExitCode::not_measured;
      exit_child(code);
      return code;
    };
    const double deadline = limit_seconds_ - reserve_seconds();
    std::optional<Watchdog> watchdog;
    try {
      watchdog.emplace(
          deadline - clock_.seconds(), [] {},
          [&](const std::string& why) {
            return conclude([&] { return clock_.seconds() >= deadline ? verdict_out_of_time() : verdict(why, false); });
          });
      check_devices();
      conclude([&] { return verdict(std::nullopt, false); });
    } catch (const UsageError& error) {
      conclude([&] {
        context_.notify(std::string{"error: "} + error.what());
        return after_error(error.what(), ExitCode::bad_usage, context_);
      });
    } catch (const std::exception& error) {
      conclude([&] { return verdict(error.what(), false); });
    }
  }

  void check_devices() {
    require_outside_baseline(outputs_, options_.all("baseline"));
    for (const Output& output : outputs_) require_replaceable(output.path, output.kind);
    const Floors& floors = floors_.emplace(options_, schema_);
    has_floors_ = true;
    NodeCheck node = checker_.so_far();
    const std::vector<ChosenDevice> devices = discover(node, options_, floors, context_);
    checker_.begin(std::move(node));
    if (!devices.empty())
      checker_.check_in_parallel(devices, cases_of(check_request(floors.tests()), devices, context_), floors);
  }

  ExitCode verdict_out_of_time() const {
    // A file system that hangs is not the fault of a GPU.
    const bool on_a_device = has_floors_;
    return verdict(fmt::format("the time limit of {:g} s was reached{}", limit_seconds_,
                               on_a_device ? "" : " while the baseline was read"),
                   on_a_device);
  }

  ExitCode verdict(const std::optional<std::string>& stopped, bool out_of_time) const {
    NodeCheck node = checker_.so_far();
    node.stopped = stopped;
    node.out_of_time = out_of_time;
    node.run.properties.set("seconds", clock_.seconds());
    return write_check(node, outputs_, options_, context_);
  }

  const Options& options_;
  const Context& context_;
  WallClock clock_;
  double limit_seconds_;
  TargetSettings settings_;
  AxisSchema schema_{context_.catalogue};
  /// The checker's thresholds point into it.
  std::optional<Floors> floors_;
  Checker checker_;
  std::vector<Output> outputs_;
  std::atomic<bool> has_floors_ = false;
  std::mutex exit_mutex_;
};

}  // namespace

ExitCode after_error(std::string_view error, ExitCode usual, const Context& context) {
  if (std::ranges::count(context.command_line, "--nagios") == 0) return usual;
  context.out << nagios_line(usual, error, {});
  return nagios_code(usual);
}

ExitCode run_check(const Options& options, const Context& context) { return CheckRun{options, context}.run(); }

}  // namespace scratchmark::check
