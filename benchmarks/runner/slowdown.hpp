#pragma once

#include <chrono>
#include <cstdint>

#include "backends/telemetry/telemetry.hpp"

namespace scratchmark {

/// Why a device runs below its clock, in order of severity.
enum class Slowdown : std::uint8_t {
  none,
  /// Ordinary power capping, which ends after a pause.
  power_limit,
  /// Thermal or hardware slowdown, or a clock far below its rating. A pause would only hide it.
  fault,
};

/// `rated_clock_mhz` is zero if it is unknown.
Slowdown slowdown_in(const Reading& reading, double rated_clock_mhz);

/// Whether a sensor is within a few degrees of the temperature at which the device turns itself off. `settings` are
/// those of its telemetry. Where they lack that temperature, thermal slowdown is the last warning that there is.
bool is_near_shutdown(const Reading& reading, const Fields& settings);

using Instant = std::chrono::steady_clock::time_point;

/// The most severe slowdown in a span of time, and when the first was read.
struct SlowdownSeen {
  Slowdown kind = Slowdown::none;
  Instant since{};
};

/// NVIDIA's driver refreshes clocks, power and reasons every 100 ms, and the monitor reads them every 20.
inline constexpr std::chrono::milliseconds telemetry_lag{130};

}  // namespace scratchmark
