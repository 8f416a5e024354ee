#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "backends/telemetry/telemetry.hpp"
#include "benchmarks/runner/slowdown.hpp"
#include "common/result.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {

/// Reads a device's telemetry from a thread of its own while cases run.
class LoadMonitor {
  struct Watched {
    /// Downsampled in a long watch. The rest covers every reading, and the last one before the watch.
    std::vector<Reading> readings;
    WallClock age;
    /// So many of the first readings may give the power of what ran before.
    std::size_t lagging_readings = 0;
    std::optional<std::set<std::string>> throttle_reasons;
    std::optional<std::uint32_t> processes;
    std::optional<double> lowest_throttled_mhz;
    SlowdownSeen slowdown;
  };

 public:
  /// The readings taken during its life.
  class Watch {
   public:
    explicit Watch(LoadMonitor& monitor);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    /// Median clocks and power, the highest temperature and every throttle reason. Null where unknown.
    [[nodiscard]] Fields telemetry() const;
    [[nodiscard]] SlowdownSeen slowdown() const;
    /// The power, once the sensor has caught up with the load. Nothing if the watch was too short for that.
    [[nodiscard]] std::optional<double> settled_watts(double Statistics::* statistic = &Statistics::median) const;
    /// Sets the telemetry, GB/s per watt and the flag "shared". The device worked for `busy_share` of the time.
    void report(Result& result, double busy_share = 1) const;

   private:
    LoadMonitor& monitor_;
    std::list<Watched>::iterator watched_;
  };

  /// Make it before the device is opened: work that the device is doing at that time is someone else's.
  explicit LoadMonitor(const DeviceInfo& device)
      : LoadMonitor{open_telemetry(device), device.details.get("core_clock_mhz").number().value_or(0)} {}
  explicit LoadMonitor(std::unique_ptr<Telemetry> telemetry, double rated_clock_mhz = 0);
  LoadMonitor(const LoadMonitor&) = delete;
  LoadMonitor& operator=(const LoadMonitor&) = delete;
  ~LoadMonitor();

  [[nodiscard]] const Fields& settings() const { return settings_; }
  [[nodiscard]] Watch watch() { return Watch{*this}; }
  [[nodiscard]] Reading latest() const;
  [[nodiscard]] Slowdown slowdown() const { return slowdown_in(latest(), rated_clock_mhz_); }
  [[nodiscard]] bool is_overheating() const { return is_near_shutdown(latest(), settings_); }

 private:
  void poll();
  void note(Watched& watched, const Reading& reading) const;

  std::unique_ptr<Telemetry> telemetry_;
  double rated_clock_mhz_;
  Fields settings_;
  Reading latest_;
  bool busy_before_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  /// One entry for each living Watch.
  std::list<Watched> watched_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace scratchmark
