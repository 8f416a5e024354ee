#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "benchmarks/core/rank_group.hpp"
#include "benchmarks/runner/device_runner.hpp"

namespace scratchmark {

/// Long enough for the library to connect a thousand ranks.
inline constexpr double default_rank_timeout_seconds = 300;

/// What is known of a wait.
struct Diagnosis {
  /// The likely cause.
  std::optional<Holdup> holdup{};
  /// Waiting longer is of no use.
  bool is_final = false;

  bool operator==(const Diagnosis&) const = default;
};

/// Makes ranks of a run's devices, and tells when they are stuck. Each runner then measures a collective
/// in a thread of its own, all the same cases in the same order. It must not outlive the runners.
class RankSupervisor {
 public:
  using Report = std::function<void(const Diagnosis&)>;

  /// For the ranks of a single process.
  explicit RankSupervisor(const DeviceRunners& runners, double timeout_seconds = default_rank_timeout_seconds);
  /// `ask_job` says what all processes of the job know.
  RankSupervisor(const DeviceRunners& runners, double timeout_seconds, Roster roster,
                 std::function<Diagnosis()> ask_job);
  RankSupervisor(const RankSupervisor&) = delete;
  RankSupervisor& operator=(const RankSupervisor&) = delete;
  ~RankSupervisor();

  [[nodiscard]] const std::shared_ptr<RankGroup>& group() const { return group_; }

  /// Calls `work` with the index of each local rank, in a thread each, and `report` whenever the diagnosis changes.
  /// Nothing can interrupt a thread inside the library, so after a final diagnosis it may never return. Throws
  /// MeasurementError if the job has lost a process.
  void run_on_each(const std::function<void(std::size_t index)>& work, const Report& report) const;
  /// The last call. Throws MeasurementError if the library fails only now.
  void disconnect(const Report& report) const;

 private:
  void supervise(const std::function<void(std::size_t)>& work, bool needs_others, const Report& report) const;
  [[nodiscard]] Diagnosis diagnose(bool needs_others) const;

  std::shared_ptr<RankGroup> group_;
  double timeout_seconds_;
  std::function<Diagnosis()> ask_job_;
};

/// Where these runners' devices are, in their order.
std::vector<RankPlace> places_of(const DeviceRunners& runners);

}  // namespace scratchmark
