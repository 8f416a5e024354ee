#include "tools/measure/accept/stage_figures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "tools/results/figure_label.hpp"
#include "tools/results/memory_test_text.hpp"

namespace scratchmark::accept {
namespace {

using check::Probe;

std::string figure_text(double value) {
  return value < 100 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
}

double value_of(const Probe& probe) { return probe.readings.back().value.value_or(0); }

std::string figure_of(const Probe& probe) {
  return fmt::format("{} {}", figure_label(probe.planned), figure_text(value_of(probe)));
}

std::string with_unit(const Probe& probe) { return fmt::format("{} {}", figure_of(probe), probe.planned.metric.unit); }

/// For probes of one unit.
std::string list_of(std::span<const Probe> probes) {
  std::vector<std::string> figures(probes.size());
  std::ranges::transform(probes, figures.begin(), figure_of);
  return fmt::format("{} {}", join(figures, ", "), probes.front().planned.metric.unit);
}

/// From the probe that is furthest behind.
std::string against_reference(std::span<const Probe> probes) {
  std::optional<std::pair<double, std::string_view>> lowest;
  for (const Probe& probe : probes) {
    const Threshold* const threshold = reference_of(probe);
    if (threshold == nullptr) continue;
    const std::pair share{value_of(probe) / threshold->median.value, threshold->source};
    lowest = std::min(lowest.value_or(share), share);
  }
  if (!lowest) return "speed not judged without --baseline";
  return fmt::format("{}{:.0f}% of {}", probes.size() > 1 ? "at least " : "", 100 * lowest->first, lowest->second);
}

std::string describe_peers(std::span<const Probe> probes) {
  const auto staged = std::ranges::count_if(
      probes, [](const Probe& probe) { return probe.readings.back().resolved.get("direct") == Value{false}; });
  return fmt::format("{}{}, the slowest {}", counted(probes.size(), "peer"),
                     staged == 0 ? "" : fmt::format(" ({} through the host)", staged),
                     with_unit(*std::ranges::min_element(probes, {}, value_of)));
}

std::string describe_burn(const Result& result, const DeviceRecord& device) {
  std::string text = fmt::format("{:.0f} s at {} {}", result.timeline.back().seconds,
                                 figure_text(result.value.value_or(0)), result.metric.unit);
  if (const auto watts = result.telemetry.get("power_watts").number()) {
    const auto limit = device.properties.get("power_limit_watts").number();
    text += fmt::format(", {:.0f}{} W", *watts, limit ? fmt::format(" of {:.0f}", *limit) : "");
  }
  if (const auto celsius = result.telemetry.get("temperature_celsius").number())
    text += fmt::format(", up to {:.0f} C", *celsius);
  return text;
}

std::string describe_probes(Stage stage, std::span<const Probe> probes, const DeviceRecord& device) {
  const Result& first = probes.front().readings.back();
  switch (stage) {
    case Stage::arithmetic:
      return fmt::format("{} exact, up to {}", counted(probes.size(), "kind"),
                         with_unit(*std::ranges::max_element(probes, {}, value_of)));
    case Stage::units:
      return fmt::format("{}, none slow or wrong in {}", counted(first.units.size(), "compute unit"),
                         counted(probes.size(), "test"));
    case Stage::peer_links: return describe_peers(probes);
    case Stage::memtest: return summarise_memory_test(first);
    case Stage::burn: return describe_burn(first, device);
    default: return list_of(probes);
  }
}

}  // namespace

std::string describe_figures(Stage stage, const StageRecord& record, const DeviceRecord& device) {
  std::vector<std::string> parts;
  if (!record.probes.empty()) parts.push_back(describe_probes(stage, record.probes, device));
  if (plan_of(stage).has_floors && !(plan_of(stage).needs_peers && record.probes.front().thresholds.empty()))
    parts.push_back(against_reference(record.probes));
  if (!record.remark.empty()) parts.push_back(record.remark);
  return join(parts, "; ");
}

}  // namespace scratchmark::accept
