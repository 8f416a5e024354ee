#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <deque>
#include "benchmarks/runner/run_cases.hpp"
#include "benchmarks/runner/trace_log.hpp"
#include "common/wall_clock.hpp"
#include "tools/cli/command.hpp"
#include "tools/measure/run/device_watch.hpp"
#include "tools/measure/run/run_file.hpp"
#include "tools/measure/run/watchdog.hpp"

namespace scratchmark {

/// Collects a run's results and keeps its files up to date, so that the finished cases survive a signal, the time limit
/// or a kill. Construct it before device discovery, which can hang too.
class Recorder final : public RunObserver {
 public:
  /// Prints the results when the run ends, normally or not.
  using Present = std::function<void(const ResultFile&)>;

  Recorder(const Context& context, RunRecord run, std::vector<Output> outputs, std::optional<double> limit_seconds,
           Present present, std::optional<Output> trace = {});

  /// Locks the files, and then calls `set_up`, which finds and opens the devices. Throws MeasurementError if a file
  /// cannot be written or another run has locked it. Existing files are left alone, except that if `set_up` throws
  /// MeasurementError, a result file is marked as outdated and a monitoring file reports the failure.
  void prepare(const std::function<void()>& set_up);
  /// Writes the results for the first time, and starts the trace if there is one. Call prepare() first. Throws
  /// UsageError if a file of another kind would be lost, and MeasurementError.
  void begin(const DeviceRunners& runners, const Waivers& waivers);
  void add(Finding finding);
  /// Told once the files are written: why the run has stopped early, if it has, and what its ranks were waiting for.
  using EndListener = std::function<void(const std::optional<std::string>& trouble, const Diagnosis& cause)>;
  void on_end(EndListener listener);

  void starting(const std::string& activity) override;
  void finished(Result result) override;
  void progressed(const Result& so_far) override;
  /// A final diagnosis ends the process, as the time limit does.
  void waiting(const Diagnosis& diagnosis) override;

  /// Calls `work`, then writes the files for the last time and presents the results. If `work` throws, the run is
  /// incomplete and the error is reported.
  ExitCode conclude_after(const std::function<void()>& work);

 private:
  void save_if_due();
  void save(bool last_time);
  void save_trace(RunFile& trace);
  void read_counters_again();
  [[nodiscard]] ExitCode judge() const;
  void record_failure_to_start(const std::string& why);
  ExitCode stop(const std::string& why);
  ExitCode end(const std::optional<std::string>& trouble);

  const Context& context_;
  std::vector<Output> outputs_;
  std::optional<Output> trace_;
  TraceLog trace_log_;
  Present present_;
  WallClock clock_;

  std::mutex mutex_;
  ResultFile file_;
  std::vector<RunFile> files_;
  std::optional<RunFile> trace_file_;
  /// One for each of the file's devices.
  std::deque<DeviceWatch> watches_;
  /// The partial results of running soak tests, by device.
  std::map<std::string, Result> unfinished_soaks_;
  std::string activity_;
  Diagnosis waiting_;
  EndListener end_listener_;
  bool begun_ = false;
  bool unsaved_ = false;
  double next_save_seconds_ = 0;
  std::optional<std::string> save_failure_;
  std::optional<ExitCode> exit_code_;

  /// Declared last, so that its thread stops before the other members are destroyed.
  Watchdog watchdog_;
};

}  // namespace scratchmark
