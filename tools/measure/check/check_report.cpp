#include "tools/measure/check/check_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"

namespace scratchmark::check {
namespace {

/// For each case, the reading of the device that is slowest in it.
std::vector<const Result*> slowest_readings(const NodeCheck& node) {
  std::vector<const Result*> slowest;
  for (const DeviceCheck& device : node.devices) {
    for (const Probe& probe : device.probes) {
      const Result& reading = probe.readings.back();
      const auto same = std::ranges::find(slowest, reading.name, &Result::name);
      if (same == slowest.end()) {
        slowest.push_back(&reading);
      } else if (reading.value < (*same)->value) {
        *same = &reading;
      }
    }
  }
  return slowest;
}

/// For a node on which every probe has a value.
std::string describe_health(const NodeCheck& node) {
  std::set<std::string> remarks;
  std::vector<std::string> rates;
  std::string arithmetic;
  for (const Result* reading : slowest_readings(node)) {
    const double value = reading->value.value_or(0);
    if (reading->metric == metric::bandwidth) {
      rates.push_back(fmt::format("{} {:.1f}", test_of(*reading), value));
    } else {
      arithmetic += fmt::format(", {} {:.4g} {}", test_of(*reading), value, reading->metric.unit);
    }
  }
  for (const DeviceCheck& device : node.devices) {
    std::vector<std::string> unjudged;
    for (const Probe& probe : device.probes) {
      if (probe.thresholds.empty()) unjudged.push_back(probe.test());
      for (const std::string& name : probe.readings.back().flags) remarks.insert(device.device.id + ' ' + name);
      if (probe.readings.size() > 1) remarks.insert(device.device.id + " passed on its second reading");
    }
    if (unjudged.size() == device.probes.size()) {
      remarks.insert("speed not judged without --min or --baseline");
    } else if (!unjudged.empty()) {
      remarks.insert("no floor for " + join(unjudged, ", "));
    }
  }
  if (const std::set<std::string> unseen = unseen_in(node); !unseen.empty())
    remarks.insert("not seen: " + join({unseen.begin(), unseen.end()}, ", "));
  return fmt::format("{} verified; {}{} GB/s{}{}{}", counted(node.devices.size(), "device"),
                     node.devices.size() > 1 ? "lowest " : "", join(rates, ", "), arithmetic,
                     remarks.empty() ? "" : "; ", join({remarks.begin(), remarks.end()}, "; "));
}

std::string performance_data(const NodeCheck& node) {
  const auto field = [](const std::optional<double>& number, std::string_view suffix) {
    return number ? fmt::format("{:.1f}{}", *number, suffix) : "";
  };
  if (!node.discovered) return "";
  // In a Nagios threshold, "N:" means "alert below N".
  std::string data = fmt::format(" | devices={};;{};0", node.devices.size(),
                                 node.expected_devices ? fmt::format("{}:", *node.expected_devices) : "");
  for (const DeviceCheck& device : node.devices) {
    for (const Probe& probe : device.probes) {
      const Result* const reading = probe.decisive_reading();
      // The rate of a shared device is unreliable, and would be graphed as a drop.
      if (reading == nullptr || !reading->value || device.in_use || reading->has_flag(flag::shared)) continue;
      const std::optional<double>& peak = probe.is_arithmetic() ? reading->peak : device.device.peak_gbps;
      data += fmt::format(" '{} {}'={:.{}f};;{};0;{}", device.device.id, probe.test(), *reading->value,
                          probe.is_arithmetic() ? 3 : 1, field(probe.floor(), ":"),
                          is_link_test(probe.test()) ? "" : field(peak, ""));
    }
  }
  return data;
}

std::string_view word_for(ExitCode code, std::string_view bad) {
  if (code == ExitCode::fine) return "OK";
  return code == ExitCode::bad_verdict ? bad : "UNKNOWN";
}

}  // namespace

ResultFile result_file_of(const NodeCheck& node) {
  ResultFile file{.complete = !node.stopped && !node.why_no_device, .run = node.run};
  file.run.properties.set("stopped", node.stopped ? node.stopped : node.why_no_device);
  const std::vector<Diagnosis> diagnoses = diagnose(node);
  for (const DeviceCheck& device : node.devices) {
    file.devices.push_back(device.device);
    const bool in_use = std::ranges::find(diagnoses, &device, &Diagnosis::device)->health == Health::in_use;
    for (const Probe& probe : device.probes) {
      file.results.push_back(result_of(probe, node.stopped));
      // So that fleet and compare do not call it slow either.
      if (in_use) file.results.back().add_flag(flag::shared);
    }
  }
  for (const Diagnosis& one : diagnoses) {
    file.findings.push_back(
        {"check",
         one.device == nullptr ? "all" : one.device->device.id,
         one.text,
         {{"verdict", to_string(one.health)}, {"exit_code", static_cast<int>(exit_code_of(one.health, node))}}});
  }
  return file;
}

std::string summary_of(const NodeCheck& node) {
  const std::vector<Diagnosis> all = diagnose(node);
  if (all.front().health == Health::fine) return describe_health(node);
  std::vector<std::string> parts;
  for (const Diagnosis& one : all) {
    if (one.health != Health::fine) parts.push_back(one.text);
  }
  if (const std::size_t fine = all.size() - parts.size(); fine != 0) parts.push_back(counted(fine, "device") + " fine");
  return join(parts, "; ");
}

std::string plain_line(ExitCode code, std::string_view summary) {
  return fmt::format("{}: {}\n", word_for(code, "FAIL"), printable(summary));
}

std::string nagios_line(ExitCode code, std::string_view summary, const NodeCheck& node) {
  std::string text = printable(summary);
  // A '|' would start the performance data.
  std::ranges::replace(text, '|', '/');
  return fmt::format("SCRATCHMARK {} - {}{}\n", word_for(code, "CRITICAL"), text, performance_data(node));
}

ExitCode nagios_code(ExitCode code) {
  constexpr int critical = 2;
  if (code == ExitCode::bad_verdict) return static_cast<ExitCode>(critical);
  return code == ExitCode::fine ? code : ExitCode::not_measured;
}

}  // namespace scratchmark::check
