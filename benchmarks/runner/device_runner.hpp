#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/backend.hpp"
#include "benchmarks/core/benchmark.hpp"
#include "benchmarks/core/workspace.hpp"
#include "benchmarks/runner/kernel_bound.hpp"
#include "benchmarks/runner/load_monitor.hpp"
#include "benchmarks/runner/pacer.hpp"
#include "benchmarks/runner/sampler.hpp"

namespace scratchmark {

class TraceLog;

/// A case as it would run.
struct Preview {
  /// Without figures. Its status is "skipped" if the case cannot run.
  Result result;
  std::uint64_t scratch_bytes = 0;
  /// Null if skipped.
  std::unique_ptr<Workload> workload{};
};

/// Measures cases on one device.
class DeviceRunner {
 public:
  /// Opens the target's device and finds its free memory. If that fails, so does every case, with the reason.
  DeviceRunner(Backend& backend, Target target);

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const DeviceRecord& record() const { return record_; }

  [[nodiscard]] bool is_open() const { return !failure_; }
  /// Throws MeasurementError if the device could not be opened.
  void require_open() const;

  /// Runs nothing. Throws UsageError if the case is at fault, and MeasurementError if the device is.
  [[nodiscard]] Preview preview(const Case& chosen) const;
  /// Only the preview's scratch, which takes less time. Throws the same errors.
  [[nodiscard]] std::uint64_t scratch_for(const Case& chosen) const;

  /// Measures and verifies once. Every failure becomes the result's status. Leaves the rendezvous when done.
  Result measure(const Case& chosen, const SamplingRules& rules, Rendezvous& rendezvous);
  Result measure(const Case& chosen, const SamplingRules& rules);

  /// Makes the next allocation at least this large. A driver clears freed memory in the background,
  /// so a scratch that grew from case to case would cost the next case bandwidth.
  void expect_scratch(std::uint64_t bytes) { expected_scratch_ = std::max(expected_scratch_, bytes); }

  /// After each round of a soak test, the measuring thread calls this with the result so far.
  void on_soak_round(std::function<void(Result)> listener) { soak_listener_ = std::move(listener); }

  /// Call it before the first case. The log must outlive the runner.
  void trace_into(TraceLog& log);
  [[nodiscard]] const Phases& phases() const { return phases_; }

  /// Null if it could not be opened.
  [[nodiscard]] Device* device() const { return device_.get(); }
  void set_rank(std::shared_ptr<LocalRank> rank) { target_.rank = std::move(rank); }

  /// For cases whose policy is "auto".
  void override_tuning(std::vector<TuningRow> rows) { target_.tuning.override_with(std::move(rows)); }
  /// For cases whose policy is "searched".
  void use_searched_rows(std::vector<TuningRow> rows);

  /// Releases the memory and the device. Throws MeasurementError.
  void close();

 private:
  void set_up(std::uint64_t scratch_bytes);
  void sample(Preview& planned, const SamplingRules& rules, Rendezvous& rendezvous);
  PacedRound soak(Sampler& sampler, double duration, Result& result, Rendezvous& rendezvous,
                  const std::function<void(const PacedRound&)>& after_round);
  void measure_power(Sampler& sampler, Result& result);
  void compare_with_control(const Case& chosen, Result& result, const SamplingRules& rules);

  Backend& backend_;
  Target target_;
  std::optional<Target> searched_target_;
  DeviceRecord record_;
  std::optional<std::string> failure_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<LoadMonitor> monitor_;
  std::unique_ptr<Pacer> pacer_;
  TracingDevice* tracing_ = nullptr;
  Phases phases_;
  std::unique_ptr<Workspace> workspace_;
  std::function<void(Result)> soak_listener_;
  /// By the case's name: the figures of the controls measured so far.
  std::unordered_map<std::string, ControlFigure> controls_;
  std::uint64_t expected_scratch_ = 0;
  std::uint64_t cases_begun_ = 0;
  bool any_case_failed_ = false;
};

using DeviceRunners = std::vector<std::unique_ptr<DeviceRunner>>;

}  // namespace scratchmark
