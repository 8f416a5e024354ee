#include "benchmarks/runner/load_monitor.hpp"

#include <algorithm>
#include <chrono>
#include <span>

#include "backends/telemetry/other_users.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

constexpr std::chrono::milliseconds poll_interval{20};
/// A long soak test drops every other reading whenever it has this many.
constexpr std::size_t max_readings = 4096;

std::optional<Statistics> statistics_of(std::span<const Reading> readings, std::optional<double> Reading::* field) {
  std::vector<double> known;
  for (const Reading& reading : readings) {
    if (const std::optional<double>& value = reading.*field) known.push_back(*value);
  }
  return known.empty() ? std::nullopt : std::optional{summarise(known)};
}

std::chrono::duration<double> power_lag(const Reading& reading) {
  return telemetry_lag + std::chrono::seconds{reading.power_is_averaged ? 1 : 0};
}

void thin_out(std::vector<Reading>& readings) {
  for (std::size_t index = 1; index < readings.size() / 2; ++index) readings[index] = std::move(readings[2 * index]);
  readings.resize(readings.size() / 2);
}

}  // namespace

LoadMonitor::LoadMonitor(std::unique_ptr<Telemetry> telemetry, double rated_clock_mhz)
    : telemetry_{std::move(telemetry)},
      rated_clock_mhz_{rated_clock_mhz},
      settings_{telemetry_->settings()},
      latest_{telemetry_->read()},
      busy_before_{works_for_unlisted_process(*telemetry_, [] {})},
      thread_{&LoadMonitor::poll, this} {}

LoadMonitor::~LoadMonitor() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void LoadMonitor::poll() {
  std::unique_lock lock{mutex_};
  while (!changed_.wait_for(lock, poll_interval, [&] { return stopping_; })) {
    lock.unlock();
    Reading reading = telemetry_->read();
    lock.lock();
    for (Watched& watched : watched_) {
      if (watched.readings.size() == max_readings) {
        thin_out(watched.readings);
        watched.lagging_readings = (watched.lagging_readings + 1) / 2;
      }
      watched.readings.push_back(reading);
      if (watched.age.seconds() < power_lag(reading).count()) watched.lagging_readings = watched.readings.size();
      note(watched, reading);
    }
    latest_ = std::move(reading);
  }
}

void LoadMonitor::note(Watched& watched, const Reading& reading) const {
  watched.processes = std::max(watched.processes, reading.processes);
  if (!reading.throttle_reasons) return;
  if (!watched.throttle_reasons) watched.throttle_reasons.emplace();
  watched.throttle_reasons->insert(reading.throttle_reasons->begin(), reading.throttle_reasons->end());
  if (const auto mhz = reading.core_clock_mhz; mhz && !reading.throttle_reasons->empty()) {
    watched.lowest_throttled_mhz = std::min(watched.lowest_throttled_mhz.value_or(*mhz), *mhz);
  }
  if (watched.slowdown.kind == Slowdown::none) watched.slowdown.since = std::chrono::steady_clock::now();
  watched.slowdown.kind = std::max(watched.slowdown.kind, slowdown_in(reading, rated_clock_mhz_));
}

Reading LoadMonitor::latest() const {
  const std::scoped_lock lock{mutex_};
  return latest_;
}

LoadMonitor::Watch::Watch(LoadMonitor& monitor) : monitor_{monitor} {
  const std::scoped_lock lock{monitor_.mutex_};
  watched_ = monitor_.watched_.emplace(monitor_.watched_.end());
  // So a case shorter than the interval has processes and throttle reasons, though no figures.
  monitor_.note(*watched_, monitor_.latest_);
}

LoadMonitor::Watch::~Watch() {
  const std::scoped_lock lock{monitor_.mutex_};
  monitor_.watched_.erase(watched_);
}

SlowdownSeen LoadMonitor::Watch::slowdown() const {
  const std::scoped_lock lock{monitor_.mutex_};
  return watched_->slowdown;
}

Fields LoadMonitor::Watch::telemetry() const {
  const std::scoped_lock lock{monitor_.mutex_};
  const auto& reasons = watched_->throttle_reasons;
  const auto figure = [&](std::optional<double> Reading::* field, double Statistics::* statistic) {
    const auto stats = statistics_of(watched_->readings, field);
    return stats ? Value{(*stats).*statistic} : Value{};
  };
  return {{"core_clock_mhz", figure(&Reading::core_clock_mhz, &Statistics::median)},
          {"memory_clock_mhz", figure(&Reading::memory_clock_mhz, &Statistics::median)},
          {"power_watts", figure(&Reading::power_watts, &Statistics::median)},
          {"temperature_celsius", figure(&Reading::temperature_celsius, &Statistics::max)},
          {"memory_temperature_celsius", figure(&Reading::memory_temperature_celsius, &Statistics::max)},
          {"throttle_reasons", reasons ? Value{join({reasons->begin(), reasons->end()}, ",")} : Value{}},
          {"throttled_clock_mhz", watched_->lowest_throttled_mhz},
          {"processes", watched_->processes}};
}

std::optional<double> LoadMonitor::Watch::settled_watts(double Statistics::* statistic) const {
  const std::scoped_lock lock{monitor_.mutex_};
  const auto watts =
      statistics_of(std::span{watched_->readings}.subspan(watched_->lagging_readings), &Reading::power_watts);
  return watts && watts->median > 0 ? std::optional{(*watts).*statistic} : std::nullopt;
}

void LoadMonitor::Watch::report(Result& result, double busy_share) const {
  result.telemetry = telemetry();
  const double watts = settled_watts().value_or(0);
  const bool is_rate = result.value && result.metric == metric::bandwidth && watts > 0;
  result.telemetry.set("gbps_per_watt", is_rate ? Value{*result.value * busy_share / watts} : Value{});
  if (monitor_.busy_before_ || result.telemetry.get("processes").count().value_or(0) > 1) result.add_flag(flag::shared);
}

}  // namespace scratchmark
