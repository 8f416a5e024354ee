#include "tools/health/hardware_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/telemetry/counter_names.hpp"
#include "common/text.hpp"

// docs/hardware-errors.md gives the source of each limit.
namespace scratchmark {
namespace {

using Count = std::optional<std::uint64_t>;

constexpr std::string_view reset_then_replace = "reset the GPU, and replace it if that recurs";
constexpr std::string_view reset = "reset the GPU or reboot the node";
constexpr std::string_view replace = "replace the GPU";
constexpr std::string_view diagnose = "run the vendor's diagnostics";
constexpr std::string_view check_fabric = "reset the GPU, and check its bridge or baseboard if that recurs";
constexpr std::string_view reseat = "reseat the card, and check its riser";

/// A counter that is a fault once it reaches `limit`, whether before or during the run. {} in `cause` is its value.
struct LimitRule {
  std::string_view counter;
  std::uint64_t limit;
  std::string_view cause;
  std::string_view next_step;
  /// Empty for every backend.
  std::string_view backend{};
};

constexpr auto limit_rules = std::to_array<LimitRule>({
    {counter::memory_uncorrected, 1, "uncorrected memory errors: {} since the last reset", reset_then_replace},
    {counter::sram_uncorrected, 1, "uncorrected SRAM errors: {} since the last reset", reset_then_replace},
    {counter::sram_threshold_exceeded, 1, "SRAM errors have passed the vendor's threshold", replace},
    {counter::remaps_failed, 1, "a row remap or page retirement failed", replace},
    {counter::remaps_pending, 1, "a row remap or page retirement is pending", reset},
    {counter::rows_uncorrected, 512, "{} rows remapped for uncorrected errors", replace},
    {counter::retired_pages, 63, "{} retired pages, which is the limit", replace, "cuda"},
    {counter::reset_needed, 1, "the driver asks for a reset", reset},
    {counter::xgmi_uncorrected, 1, "uncorrected xGMI errors: {} since the last reset", check_fabric},
});

/// A counter whose earlier counts are harmless. It is a fault if it rises during the run by more than both limits.
struct RiseRule {
  std::string_view counter;
  double per_run;
  double per_minute;
  std::string_view what;
  std::string_view next_step;
};

constexpr auto rise_rules = std::to_array<RiseRule>({
    {counter::memory_corrected, 100, 100, "corrected memory errors", diagnose},
    {counter::sram_corrected, 100, 100, "corrected SRAM errors", diagnose},
    {counter::nvlink_recoveries, 0, 0, "NVLink recoveries", check_fabric},
    {counter::nvlink_replays, 0, 0, "NVLink replays", check_fabric},
    {counter::nvlink_crc_errors, 100, 6000, "NVLink CRC errors", check_fabric},
    {counter::xgmi_corrected, 100, 6000, "corrected xGMI errors", check_fabric},
});

struct XidRule {
  std::string_view number;
  std::string_view cause;
  std::string_view next_step;
};

/// Other Xids mostly report an application's own error, such as a bad address.
constexpr auto xid_rules = std::to_array<XidRule>({
    {"48", "double-bit ECC error", reset_then_replace},
    {"63", "memory marked for remapping", reset},
    {"64", "remapping failed", replace},
    {"74", "NVLink error", check_fabric},
    {"79", "the GPU fell off the bus", "reboot the node, and check the card's seat and power"},
    {"94", "contained ECC error", reset_then_replace},
    {"95", "uncontained ECC error", reset_then_replace},
    {"119", "the GPU's firmware timed out", reset},
    {"120", "error in the GPU's firmware", reset},
    {"140", "unrecovered ECC error", reset_then_replace},
});

/// Maps each counter to the name under which it is listed when unavailable.
constexpr auto counter_topics = std::to_array<std::pair<std::string_view, std::string_view>>({
    {counter::memory_uncorrected, "memory errors"},
    {counter::memory_corrected, "memory errors"},
    {counter::sram_uncorrected, "SRAM errors"},
    {counter::sram_corrected, "SRAM errors"},
    {counter::remaps_pending, "remapped rows or retired pages"},
    {counter::reset_needed, "a needed reset"},
    {counter::pcie_replays, "PCIe replays"},
    {counter::nvlink_recoveries, "NVLink errors"},
    {counter::xgmi_uncorrected, "xGMI errors"},
});

Count before(const Fields& fields, std::string_view name) { return fields.get(counter::before(name)).count(); }
Count after(const Fields& fields, std::string_view name) { return fields.get(counter::after(name)).count(); }

/// Allows the replays that a bit error rate of 10^-12 would cause on this link.
RiseRule pcie_replay_rule(const Fields& fields) {
  const double gigabits = pcie_gigabits(fields.get("pcie_generation_max").count().value_or(5),
                                        fields.get("pcie_width_max").count().value_or(16));
  return {counter::pcie_replays, 80, std::ceil(gigabits * 60 / 1000), "PCIe replays", reseat};
}

std::vector<std::string> faults_of(const DeviceRecord& device) {
  const Fields& fields = device.properties;
  std::vector<std::string> faults;
  const auto add = [&](const std::string& cause, std::string_view next_step) {
    faults.push_back(fmt::format("{} ({})", cause, next_step));
  };
  for (const LimitRule& rule : limit_rules) {
    const std::uint64_t reached = std::max(before(fields, rule.counter), after(fields, rule.counter)).value_or(0);
    if (reached >= rule.limit && (rule.backend.empty() || rule.backend == device.backend)) {
      add(fmt::format(fmt::runtime(rule.cause), reached), rule.next_step);
    }
  }
  const std::string xids = fields.get("xid_events").to_string();
  for (const std::string_view xid : split(xids, ',')) {
    const auto* const rule = std::ranges::find(xid_rules, xid, &XidRule::number);
    if (rule != xid_rules.end()) add(fmt::format("Xid {} during the run: {}", xid, rule->cause), rule->next_step);
  }
  const double minutes = fields.get("watched_seconds").number().value_or(0) / 60;
  const auto judge_rise = [&](const RiseRule& rule) {
    const Count from = before(fields, rule.counter);
    const Count to = after(fields, rule.counter);
    if (from && to > from && static_cast<double>(*to - *from) > std::max(rule.per_run, rule.per_minute * minutes)) {
      add(fmt::format("{}: {} during the run", rule.what, *to - *from), rule.next_step);
    }
  };
  std::ranges::for_each(rise_rules, judge_rise);
  judge_rise(pcie_replay_rule(fields));
  return faults;
}

std::vector<std::string> unseen_counters(const Fields& fields) {
  std::vector<std::string> unseen;
  const bool read_again = !fields.get("watched_seconds").is_null();
  for (const auto& [name, topic] : counter_topics) {
    const bool known = before(fields, name) && (!read_again || after(fields, name));
    if (fields.contains(counter::before(name)) && !known && std::ranges::count(unseen, topic) == 0) {
      unseen.emplace_back(topic);
    }
  }
  if (fields.contains("xid_events") && fields.get("xid_events").is_null()) unseen.emplace_back("Xid events");
  if (!read_again) unseen.emplace_back("errors during the run");
  return unseen;
}

/// One property of the PCIe link: its generation or its width.
struct LinkMeasure {
  Count loaded;
  Count card;
  Count slot;

  LinkMeasure(const Fields& fields, const std::string& name)
      : loaded{fields.get(name + "_loaded").count()},
        card{fields.get(name + "_max").count()},
        slot{fields.get(name + "_slot").count()} {}

  /// What both card and slot support. Unknown if either is.
  [[nodiscard]] Count supported() const { return std::min(card, slot); }
  [[nodiscard]] bool is_degraded() const { return loaded && loaded < supported(); }
  [[nodiscard]] bool depends_on_hidden_slot() const { return loaded && loaded < card && !slot; }
};

std::string format_link(const Count& generation, const Count& width) {
  std::vector<std::string> parts;
  if (generation) parts.push_back(fmt::format("Gen{}", *generation));
  if (width) parts.push_back(fmt::format("x{}", *width));
  return join(parts, " ");
}

void judge_link(const Fields& fields, HardwareStatus& status) {
  const LinkMeasure generation{fields, "pcie_generation"};
  const LinkMeasure width{fields, "pcie_width"};
  const std::string loaded = format_link(generation.loaded, width.loaded);
  if (generation.is_degraded() || width.is_degraded()) {
    status.degraded_link = fmt::format("PCIe link at {} under load, where card and slot support {} ({})", loaded,
                                       format_link(generation.supported(), width.supported()), reseat);
  } else if (!generation.loaded || !width.loaded || !generation.card || !width.card) {
    status.unseen.emplace_back("the PCIe link under load");
  } else if (generation.depends_on_hidden_slot() || width.depends_on_hidden_slot()) {
    status.unseen.push_back("whether the slot supports more than PCIe " + loaded);
  }
}

}  // namespace

double pcie_gigabits(std::uint64_t generation, std::uint64_t lanes) {
  constexpr std::array per_lane{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
  return per_lane.at(std::clamp<std::uint64_t>(generation, 1, per_lane.size()) - 1) * static_cast<double>(lanes);
}

HardwareStatus hardware_status_of(const DeviceRecord& device) {
  if (device.backend != "cuda" && device.backend != "hip") return {};
  const Fields& fields = device.properties;
  HardwareStatus status{.faults = faults_of(device)};
  if (!fields.contains(counter::before(counter::memory_uncorrected))) {
    status.unseen = {"error counters, which the file lacks"};
    return status;
  }
  status.unseen = unseen_counters(fields);
  if (fields.get("integrated") != Value{true}) judge_link(fields, status);
  return status;
}

}  // namespace scratchmark
