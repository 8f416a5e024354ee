#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "tools/report/certificate.hpp"
#include "tools/results/memory_test_text.hpp"

namespace scratchmark::report {
namespace {

/// The others are in the result file.
constexpr std::size_t max_wrong_words = 4;

/// Those that are not zero, before and after the run, and the names of the others.
std::vector<std::string> describe_counters(const Fields& fields) {
  constexpr std::string_view suffix = "_before";
  std::vector<std::string> raised;
  std::vector<std::string> zero;
  for (const auto& [field, before] : fields) {
    if (!field.ends_with(suffix) || before.is_null()) continue;
    std::string name = field.substr(0, field.size() - suffix.size());
    const Value& after = fields.get(name + "_after");
    std::ranges::replace(name, '_', ' ');
    if (before.count() == 0U && after.count() == 0U) {
      zero.push_back(name);
    } else {
      raised.push_back(
          fmt::format("{} {} → {}", name, before.to_string(), after.is_null() ? "no answer" : after.to_string()));
    }
  }
  std::vector<std::string> lines;
  if (!raised.empty()) lines.push_back("Counters before and after: " + join(raised, "; "));
  if (!zero.empty()) lines.push_back("Zero before and after: " + join(zero, ", "));
  if (const Value& xids = fields.get("xid_events"); !xids.is_null())
    lines.push_back(fmt::format("Xid events during the run: {}", xids.to_string().empty() ? "none" : xids.to_string()));
  return lines;
}

/// In the last round that was verified.
std::optional<std::string> describe_conditions(const Result& burn) {
  const TimelinePoint& last = burn.timeline.back();
  std::vector<std::string> parts;
  const auto add = [&](std::string_view field, std::string_view name, std::string_view unit) {
    if (const auto number = last.telemetry.get(field).number())
      parts.push_back(fmt::format("{} {:.0f} {}", name, *number, unit));
  };
  add("core_clock_mhz", "core", "MHz");
  add("memory_clock_mhz", "memory", "MHz");
  add("power_watts", "power", "W");
  add("temperature_celsius", "chip", "°C");
  add("memory_temperature_celsius", "memory", "°C");
  if (const std::string reasons = last.telemetry.get("throttle_reasons").to_string(); !reasons.empty())
    parts.push_back("throttled: " + reasons);
  if (parts.empty()) return std::nullopt;
  return fmt::format("{:.0f} s into the burn: {}", last.seconds, join(parts, ", "));
}

std::vector<std::string> evidence_on(const ResultFile& file, const DeviceRecord& device) {
  std::vector<std::string> lines;
  for (const Result& result : file.results) {
    if (result.device != device.id) continue;
    if (result.memory_test && result.wrong_data)
      std::ranges::move(describe_memory_test(result, max_wrong_words), std::back_inserter(lines));
    if (const auto conditions = result.timeline.empty() ? std::nullopt : describe_conditions(result))
      lines.push_back(*conditions);
  }
  std::ranges::move(describe_counters(device.properties), std::back_inserter(lines));
  if (device.backend == "cuda")
    lines.emplace_back("Send the result file too, and the output of nvidia-bug-report.sh from before any reset.");
  if (device.backend == "hip")
    lines.emplace_back("Send the result file too, and the output of dmesg and 'amd-smi metric' from before any reset.");
  return lines;
}

}  // namespace

Html fault_evidence(const ResultFile& file) {
  Html evidence;
  for (const Finding& finding : file.findings) {
    const DeviceRecord* const device = file.find_device(finding.device);
    const bool is_fault = finding.details.get("exit_code") == Value{static_cast<int>(ExitCode::bad_verdict)};
    if (finding.kind != "check" || !is_fault || device == nullptr) continue;
    const Value& serial = device->properties.get("serial_number");
    Html items;
    for (const std::string& line : evidence_on(file, *device))
      items += element(line.starts_with(' ') ? "li.continued" : "li", line);
    evidence += element("h3", fmt::format("{}, {}{}", device->id, device->name,
                                          serial.is_null() ? "" : ", serial number " + serial.to_string())) +
                element("ul", items);
  }
  return evidence;
}

}  // namespace scratchmark::report
