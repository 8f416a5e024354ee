#include "benchmarks/runner/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

namespace scratchmark {
namespace {

using Seconds = std::chrono::duration<double>;

/// Pauses begin at this share of the limit. They outlast a few lower readings, which may have fallen into a pause.
constexpr double near_limit_share = 0.75;
constexpr Seconds near_limit_memory{0.35};
/// An H200 that reads draws up to 113% of its limit, and an idle one 18%. With this pause the mean is 89%.
constexpr double pause_share = 1.0 / 3;
constexpr Seconds max_pause{0.25};
constexpr Seconds max_recovery{1};
constexpr Seconds recovery_step{0.01};
constexpr std::uint64_t max_retakes = 2;
/// A figure within this of an undisturbed one is not affected.
constexpr double tolerance = 0.005;

}  // namespace

bool is_affected(double seconds, const SlowdownSeen& slowdown, const Round& round) {
  if (slowdown.kind != Slowdown::power_limit) return slowdown.kind == Slowdown::fault;
  const auto undisturbed = std::ranges::lower_bound(round.ends, slowdown.since - telemetry_lag) - round.ends.begin();
  return undisturbed == 0 ||
         seconds > (1 + tolerance) * median(std::span{round.seconds}.first(static_cast<std::size_t>(undisturbed)));
}

bool Pacer::is_near_limit() {
  const auto limit = monitor_.settings().get("power_limit_watts").number();
  const auto watts = monitor_.latest().power_watts;
  if (limit && watts && *watts > near_limit_share * *limit) since_near_limit_.emplace();
  return since_near_limit_ && since_near_limit_->seconds() < near_limit_memory.count();
}

/// Some devices are at their limit under any load. This bounds what they add to a run.
bool Pacer::may_recover() const { return recovery_seconds_ < max_recovery.count() + (age_.seconds() / 3); }

void Pacer::rest(Seconds time, double& account) {
  const WallClock clock;
  std::this_thread::sleep_for(time);
  account += clock.seconds();
  since_rest_ = {};
}

void Pacer::pause() {
  const Seconds earned{std::ldexp(pause_share * since_rest_.seconds(), static_cast<int>(retakes_))};
  since_rest_ = {};
  if (is_near_limit()) rest(std::min(earned, max_pause), paused_seconds_);
}

void Pacer::cool_down() {
  if (is_near_limit()) rest(telemetry_lag, paused_seconds_);
}

bool Pacer::recover() {
  for (const WallClock clock;; rest(recovery_step, recovery_seconds_)) {
    const Slowdown slowdown = monitor_.slowdown();
    if (slowdown != Slowdown::power_limit) return slowdown == Slowdown::none;
    if (clock.seconds() > max_recovery.count() || !may_recover()) return false;
  }
}

PacedRound Pacer::take_round(Sampler& sampler, Rendezvous& rendezvous) {
  for (retakes_ = 0;; ++retakes_) {
    const bool recovered = recover();
    const LoadMonitor::Watch watch = monitor_.watch();
    Round round = sampler.verified_round();
    const double seconds = median(round.seconds);
    // The samples show a slowdown before the driver does.
    if (is_near_limit() && seconds > (1 + tolerance) * round.seconds.front()) rest(telemetry_lag, paused_seconds_);
    const SlowdownSeen slowdown = watch.slowdown();
    const bool affected = is_affected(seconds, slowdown, round);
    const bool curable = affected && slowdown.kind == Slowdown::power_limit && recovered && may_recover();
    if (!rendezvous.any(curable && !sampler.is_test() && retakes_ < max_retakes)) {
      return {std::move(round), affected, std::exchange(retakes_, 0)};
    }
  }
}

}  // namespace scratchmark
