#include "benchmarks/runner/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "benchmarks/core/workspace.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {
namespace {

constexpr double max_automatic_passes = 10'000;
constexpr std::size_t max_automatic_samples = 50;
/// Bounds host memory: with very many segments, later samples no longer count towards the segments' medians.
constexpr std::size_t max_kept_parts = std::size_t{1} << 22U;

}  // namespace

std::uint64_t Sampler::warm_up() {
  if (is_test()) return passes_ = rules_.launches.value_or(1);
  phases_.run_phase("warm-up", Detail::intervals, [&] { settle_passes(); });
  idle_();
  return passes_;
}

void Sampler::settle_passes() {
  const double needed = rendezvous_.highest(workload_.sampling_hints().min_sample_seconds);
  const double wanted = rules_.launches ? needed : std::max(rules_.sample_seconds, needed);
  // The first pass may include loading the kernel, so a short one says nothing about the later ones.
  double seconds = rendezvous_.highest(workload_.run(workspace_, 1).seconds);
  if (seconds < 4 * std::max(rules_.sample_seconds, needed))
    seconds = rendezvous_.highest(workload_.run(workspace_, 1).seconds);
  double passes = 1;
  // A few passes overstate the time of each, so the estimate is refined until it is met.
  while (seconds < 0.8 * wanted && passes < max_automatic_passes) {
    passes = std::min(std::ceil(passes * wanted / std::max(seconds, 1e-6)), max_automatic_passes);
    seconds = rendezvous_.highest(workload_.run(workspace_, static_cast<std::uint64_t>(passes)).seconds);
  }
  passes_ = std::max(rules_.launches.value_or(1), static_cast<std::uint64_t>(passes));
}

bool Sampler::wants_more(const Round& round, double elapsed, std::optional<double> fixed_seconds) const {
  const std::size_t count = round.values.size();
  if (fixed_seconds) return count == 0 || (!must_stop_() && elapsed < *fixed_seconds && count < max_samples);
  if (rules_.samples) return count < *rules_.samples;
  if (is_test()) return count == 0;
  if (count < rules_.min_samples) return true;
  return !workload_.sampling_hints().is_burst && count < max_automatic_samples && elapsed < rules_.timeout_seconds &&
         relative_error_of_median(round.values) > rules_.steady_error;
}

/// Its events would change the time of short launches, so it is an extra one whose figure is dropped. It goes first,
/// so that the data which is verified comes from a sample that counts.
void Sampler::take_traced_sample() {
  rendezvous_.any(true);
  phases_.run_phase("traced sample", Detail::each_launch, [&] { workload_.run(workspace_, passes_); });
}

bool Sampler::take_samples(Round& round, std::optional<double> fixed_seconds) {
  if (std::exchange(wants_traced_sample_, false)) take_traced_sample();
  std::vector<std::vector<double>> parts;
  bool every_time_is_sound = true;
  const WallClock clock;
  while (rendezvous_.any(wants_more(round, clock.seconds(), fixed_seconds))) {
    Sample sample;
    phases_.run_sample([&] { sample = workload_.run(workspace_, passes_); });
    const auto is_sound = [](double figure) { return std::isfinite(figure) && figure >= 0; };
    const bool sound = sample.seconds > 0 && is_sound(sample.value) && std::ranges::all_of(sample.parts, is_sound);
    every_time_is_sound = every_time_is_sound && sound;
    round.values.push_back(sound ? sample.value : 0);
    round.seconds.push_back(sample.seconds);
    round.ends.push_back(std::chrono::steady_clock::now());
    idle_();
    parts.resize(sample.parts.size());
    if (!sound || round.values.size() * parts.size() > max_kept_parts) continue;
    for (std::size_t index = 0; index < parts.size(); ++index) parts[index].push_back(sample.parts[index]);
  }
  if (!every_time_is_sound) return false;
  round.busy_share = std::min(1.0, std::accumulate(round.seconds.begin(), round.seconds.end(), 0.0) / clock.seconds());
  for (const std::vector<double>& values : parts) round.part_medians.push_back(median(values));
  return true;
}

Round Sampler::verified_round(std::optional<double> fixed_seconds) {
  phases_.run_phase("poison", Detail::each_launch, [&] {
    workload_.poison(workspace_);
    workspace_.device().synchronize();
  });
  idle_();
  Round round;
  bool sound = false;
  phases_.run_phase("samples", Detail::intervals, [&] { sound = take_samples(round, fixed_seconds); });
  phases_.run_phase("verification", Detail::each_launch, [&] { workload_.verify(workspace_); });
  if (!sound) throw MeasurementError("the device's timer gave a time of zero or less: raise --launches");
  return round;
}

}  // namespace scratchmark
