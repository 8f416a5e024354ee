#include "benchmarks/runner/slowdown.hpp"

#include <algorithm>

namespace scratchmark {
namespace {

/// Near the limit a driver reports it for seconds while the clock is one step lower, which no figure shows.
constexpr double harmless_share = 0.98;
/// A healthy H200 regulates down to 69%.
constexpr double collapsed_share = 0.5;

bool is_regulation(const std::string& reason) {
  return reason == "power" || reason == "current" || reason == "sync-boost";
}

}  // namespace

Slowdown slowdown_in(const Reading& reading, double rated_clock_mhz) {
  if (!reading.throttle_reasons || reading.throttle_reasons->empty()) return Slowdown::none;
  // These can also slow the memory, or divide the clock without changing its reading.
  if (!std::ranges::all_of(*reading.throttle_reasons, is_regulation)) return Slowdown::fault;
  if (!reading.core_clock_mhz || rated_clock_mhz == 0) return Slowdown::power_limit;
  const double share = *reading.core_clock_mhz / rated_clock_mhz;
  if (share >= harmless_share) return Slowdown::none;
  return share < collapsed_share ? Slowdown::fault : Slowdown::power_limit;
}

bool is_near_shutdown(const Reading& reading, const Fields& settings) {
  // An H100 slows down 6 degrees below it, and a Radeon 5.
  constexpr double margin_celsius = 3;
  const auto is_near = [](std::optional<double> celsius, std::optional<double> shutdown) {
    return celsius && shutdown && *celsius >= *shutdown - margin_celsius;
  };
  const std::optional<double> shutdown = settings.get("shutdown_celsius").number();
  return is_near(reading.temperature_celsius, shutdown) ||
         is_near(reading.memory_temperature_celsius, settings.get("memory_shutdown_celsius").number()) ||
         (!shutdown && reading.throttle_reasons && std::ranges::count(*reading.throttle_reasons, "thermal") != 0);
}

}  // namespace scratchmark
