#include "tools/measure/run/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "common/files.hpp"
#include "common/text.hpp"

namespace scratchmark {

void show_progress(const Context& context, const std::string& text) {
  if (&context.err != &std::cerr || isatty(STDERR_FILENO) == 0) return;
  if (!environment_variable("NO_COLOR").value_or("").empty() || environment_variable("TERM") == "dumb") return;
  // A line that wrapped could not be erased.
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  context.err << "\r\033[K" + printable(text.substr(0, (window.ws_col == 0 ? 80U : window.ws_col) - 1U));
}

std::string describe_soaks(const std::map<std::string, Result>& soaks) {
  const auto speed = [](const auto& entry) { return entry.second.metric.speed(entry.second.timeline.back().value); };
  const Result& slowest = std::ranges::min_element(soaks, {}, speed)->second;
  const TimelinePoint& latest = slowest.timeline.back();
  std::string line = fmt::format("{} {:.0f} s: {}{} {:.4g} {}", slowest.benchmark, latest.seconds,
                                 soaks.size() > 1 ? "slowest " : "", slowest.device, latest.value, slowest.metric.unit);
  if (const auto mhz = latest.telemetry.get("core_clock_mhz").number()) line += fmt::format(", {:.0f} MHz", *mhz);
  const auto add_highest = [&](std::string_view field, fmt::format_string<double&> format) {
    std::optional<double> highest;
    for (const auto& [device, soak] : soaks)
      highest = std::max(highest, soak.timeline.back().telemetry.get(field).number());
    if (highest) line += fmt::format(format, *highest);
  };
  add_highest("power_watts", ", {:.0f} W");
  add_highest("temperature_celsius", ", {:.0f} C");
  add_highest("memory_temperature_celsius", ", memory {:.0f} C");
  return line;
}

}  // namespace scratchmark
