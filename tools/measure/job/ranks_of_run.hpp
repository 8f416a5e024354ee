#pragma once

#include <memory>
#include <optional>
#include <span>

#include "tools/cli/options.hpp"
#include "tools/measure/job/job.hpp"
#include "tools/measure/run/recorder.hpp"

namespace scratchmark {

/// --rendezvous and --rank-timeout.
std::vector<Option> rank_options();

/// The parsed rank_options().
struct RankSettings {
  double timeout_seconds = default_rank_timeout_seconds;
  /// Set if there are other processes, which meet in the folder.
  std::optional<LauncherJob> launched{};
  std::filesystem::path folder{};
  /// A trace adds a sample, which all ranks must take.
  bool is_traced = false;
};

/// Throws UsageError.
RankSettings rank_settings_of(const Options& options, std::span<const Case> cases);

/// The ranks of this process, and its part in a job of several. It must not outlive the runners.
class RanksOfRun {
 public:
  explicit RanksOfRun(RankSettings settings) : settings_{std::move(settings)} {}

  /// Shows this process to the others, and has the recorder tell them how it ends. Throws MeasurementError.
  void announce(Recorder& recorder, const std::string& host);
  /// Makes ranks of the runners, if a case needs them. In a job it waits for the other processes, or without announce()
  /// assumes that they are like this one. Throws MeasurementError.
  void form(const DeviceRunners& runners, std::span<const Case> cases, const SamplingRules& rules,
            RunObserver& observer);
  /// Tells the others that this process could not start.
  void give_up(const std::string& why);

  /// Null if no case has ranks.
  [[nodiscard]] const RankSupervisor* supervisor() const { return supervisor_ ? &*supervisor_ : nullptr; }

 private:
  RankSettings settings_;
  std::shared_ptr<Job> job_;
  std::optional<RankSupervisor> supervisor_;
};

}  // namespace scratchmark
