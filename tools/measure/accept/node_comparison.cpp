#include "tools/measure/accept/node_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/fleet/link_verdicts.hpp"
#include "tools/health/expected_values.hpp"

namespace scratchmark::accept {
namespace {

using check::Probe;
using check::ProbeVerdict;

/// A device's copies to its peers, in the form of a collective's pairs. Its rank is its place in the node.
Result as_pairs(const Acceptance& acceptance, std::size_t device) {
  const std::vector<check::DeviceCheck>& devices = acceptance.node.devices;
  Result pairs{.name = "pairs",
               .benchmark = std::string{collective_benchmark_name},
               .device = devices[device].device.id,
               .axes = {{"test", "pairs"}},
               .resolved = {{"job", "copies"}, {"rank", device}, {"ranks", devices.size()}},
               .metric = metric::bandwidth};
  for (const Probe& probe : acceptance.devices[device][Stage::peer_links].probes) {
    if (probe.readings.empty() || !probe.readings.back().value) continue;
    const std::string peer = probe.planned.resolved.get("peer").to_string();
    const auto rank = std::ranges::find_if(devices, [&](const auto& one) { return one.device.id == peer; });
    pairs.value = probe.readings.back().value;
    pairs.links.push_back(
        {static_cast<std::uint32_t>(rank - devices.begin()), acceptance.node.run.host, peer, pairs.value.value_or(0)});
  }
  return pairs;
}

ResultFile pairs_of(const Acceptance& acceptance, Stage stage) {
  ResultFile file{.complete = true, .run = acceptance.node.run};
  for (std::size_t device = 0; device < acceptance.devices.size(); ++device) {
    file.devices.push_back(acceptance.node.devices[device].device);
    if (stage == Stage::peer_links) {
      file.results.push_back(as_pairs(acceptance, device));
      continue;
    }
    for (const Probe& probe : acceptance.devices[device][stage].probes)
      file.results.insert(file.results.end(), probe.readings.begin(), probe.readings.end());
  }
  std::erase_if(file.results, [](const Result& result) { return result.links.empty(); });
  return file;
}

std::vector<double> rates_of_neighbours(const Acceptance& acceptance, std::size_t device, Stage stage,
                                        std::string_view case_name) {
  const std::vector<check::DeviceCheck>& devices = acceptance.node.devices;
  std::vector<double> rates;
  for (std::size_t other = 0; other < devices.size(); ++other) {
    if (other == device || model_of(devices[other].device) != model_of(devices[device].device)) continue;
    for (const Probe& probe : acceptance.devices[other][stage].probes) {
      const Result* const reading = probe.decisive_reading();
      if (reading != nullptr && reading->name == case_name && reading->value) rates.push_back(*reading->value);
    }
  }
  return rates;
}

}  // namespace

void add_floors_from_neighbours(Acceptance& acceptance, Stage stage, const Waivers& waivers) {
  if (waivers.has("power-limit") && stage != Stage::memory) return;
  for (std::size_t device = 0; device < acceptance.devices.size(); ++device) {
    // Partitions share their GPU's memory and power, in no fixed ratio.
    if (!acceptance.node.devices[device].device.properties.get("partition").is_null()) continue;
    for (Probe& probe : acceptance.devices[device][stage].probes) {
      if (const auto threshold =
              neighbours_threshold(rates_of_neighbours(acceptance, device, stage, probe.planned.name)))
        probe.thresholds.push_back(*threshold);
    }
  }
}

void blame_slow_pairs(Acceptance& acceptance, Stage stage, const Catalogue& catalogue, const Waivers& waivers) {
  const AxisSchema schema{catalogue};
  RunSet runs{schema};
  Fleet fleet{{.waivers = waivers}};
  judge_links(runs.add({}, pairs_of(acceptance, stage)), fleet);
  for (const FleetEntry& entry : fleet.entries) {
    const DeviceRecord* const suspect = entry.link ? entry.link->device : nullptr;
    const std::string far_end = entry.link ? entry.link->peer_device : "";
    for (std::size_t device = 0; device < acceptance.devices.size(); ++device) {
      const std::string& id = acceptance.node.devices[device].device.id;
      StageRecord& record = acceptance.devices[device][stage];
      const bool is_named = suspect == nullptr || id == suspect->id || id == far_end;
      if (!is_named || !record.finished || record.trouble) continue;
      record.trouble = entry.verdict == FleetVerdict::undecided
                           ? ProbeVerdict{Health::undecided, fmt::format("cannot be judged: {}", entry.cause)}
                           : ProbeVerdict{Health::slow, fmt::format("has a slow link: {}", entry.cause)};
    }
  }
}

}  // namespace scratchmark::accept
