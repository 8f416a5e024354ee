#pragma once

#include <span>
#include <string>

#include "benchmarks/runner/device_runner.hpp"
#include "benchmarks/runner/rank_supervisor.hpp"

namespace scratchmark {

/// Receives a run's progress, in the thread that started it.
class RunObserver {
 public:
  RunObserver() = default;
  RunObserver(const RunObserver&) = delete;
  RunObserver& operator=(const RunObserver&) = delete;
  virtual ~RunObserver() = default;

  /// What is being measured now, for people.
  virtual void starting(const std::string& activity) = 0;
  virtual void finished(Result result) = 0;
  /// A soak test's verified rounds so far, in case it never finishes. This one may come from any thread.
  virtual void progressed(const Result& /*so_far*/) {}
  /// Why the ranks of a collective stand still, or an empty diagnosis when they go on. After a final one the run may
  /// never return, so an observer that can should save what it has and end the process.
  virtual void waiting(const Diagnosis& /*diagnosis*/) {}
};

/// The cases that have a meaning on this device.
std::vector<Case> cases_for(std::span<const Case> cases, const DeviceInfo& device);

/// Plans every case, so that a faulty request is refused before anything runs and one allocation serves all.
/// Throws UsageError, and
/// MeasurementError if no device can run the request.
void require_plannable(const DeviceRunners& runners, std::span<const Case> cases);

/// Gives each device all of the cases, one device after another. Those that are always_together follow, on all at once.
void run_in_turn(const DeviceRunners& runners, std::span<const Case> cases, const SamplingRules& rules,
                 RunObserver& observer, const RankSupervisor* ranks = nullptr);

/// Gives each case to all devices at once. Their samples start together. Without `ranks`, the ranks of
/// collectives are these devices.
void run_together(const DeviceRunners& runners, std::span<const Case> cases, const SamplingRules& rules,
                  RunObserver& observer, const RankSupervisor* ranks = nullptr);

}  // namespace scratchmark
