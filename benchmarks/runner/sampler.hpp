#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "benchmarks/core/workload.hpp"
#include "benchmarks/runner/phases.hpp"
#include "benchmarks/runner/rendezvous.hpp"

namespace scratchmark {

inline constexpr std::uint64_t max_samples = 100'000;
inline constexpr std::uint64_t max_launches = 1'000'000;
inline constexpr std::uint64_t max_repetitions = 1000;

struct SamplingRules {
  /// Fix the number of samples, and of passes in a sample.
  std::optional<std::uint64_t> samples{};
  std::optional<std::uint64_t> launches{};
  /// Makes a soak test of each case.
  std::optional<double> duration_seconds{};
  std::uint64_t repetitions = 1;

  /// A sample lasts at least about this long, which makes the cost of its events negligible.
  double sample_seconds = 5e-3;
  std::uint64_t min_samples = 5;
  /// Sampling stops when the median's relative standard error is below this, or after this much wall time.
  double steady_error = 5e-4;
  double timeout_seconds = 0.25;
  /// Follows a burst of arithmetic with a load that is long enough for the power sensor.
  bool measures_power = true;
};

/// The samples between one poisoning and the check that follows it.
struct Round {
  std::vector<double> values;
  /// Of each sample.
  std::vector<double> seconds;
  std::vector<double> part_medians;
  /// When each sample ended.
  std::vector<std::chrono::steady_clock::time_point> ends{};
  /// The share of its wall time that the samples timed.
  double busy_share = 1;
};

/// Takes the samples of one prepared workload.
class Sampler {
 public:
  Sampler(Workload& workload, Workspace& workspace, const SamplingRules& rules, Rendezvous& rendezvous,
          Phases* phases = nullptr)
      : workload_{workload},
        workspace_{workspace},
        rules_{rules},
        rendezvous_{rendezvous},
        phases_{phases == nullptr ? untraced_ : *phases} {}

  /// Called wherever the device is idle and may stay so for a while.
  void on_idle(std::function<void()> listener) { idle_ = std::move(listener); }

  /// Asked after each sample of a round of fixed length, which ends if it says so.
  void cut_short_if(std::function<bool()> condition) { must_stop_ = std::move(condition); }
  [[nodiscard]] bool is_test() const { return workload_.sampling_hints().is_test; }

  /// Also chooses the number of passes in a sample, and returns it.
  std::uint64_t warm_up();

  /// Poisons, samples until the figure is steady or for `fixed_seconds`, and verifies. Throws WrongData.
  Round verified_round(std::optional<double> fixed_seconds = {});

 private:
  void settle_passes();
  void take_traced_sample();
  /// False if a time was zero or less.
  bool take_samples(Round& round, std::optional<double> fixed_seconds);
  [[nodiscard]] bool wants_more(const Round& round, double elapsed, std::optional<double> fixed_seconds) const;

  Workload& workload_;
  Workspace& workspace_;
  const SamplingRules& rules_;
  Rendezvous& rendezvous_;
  Phases untraced_;
  Phases& phases_;
  std::function<void()> idle_ = [] {};
  std::function<bool()> must_stop_ = [] { return false; };
  std::uint64_t passes_ = 1;
  bool wants_traced_sample_ = phases_.is_traced();
};

}  // namespace scratchmark
