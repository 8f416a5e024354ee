#include "tools/measure/accept/node_comparison.hpp"

#include <fmt/core.h>

#include "tools/fleet/link_verdicts.hpp"
#include "tools/health/expected_values.hpp"

namespace scratchmark::accept {

void compare_burns(Acceptance& acceptance) {
  const auto model = [&](std::size_t device) { return model_of(acceptance.node.devices[device].device); };
  for (std::size_t device = 0; device < acceptance.devices.size(); ++device) {
    std::vector<double> rates;
    for (std::size_t other = 0; other < acceptance.devices.size(); ++other) {
      const StageRecord& burn = acceptance.devices[other][Stage::burn];
      if (other == device || !burn.finished || model(other) != model(device)) continue;
      if (const std::optional<double> rate = burn.probes.front().readings.back().value) rates.push_back(*rate);
    }
    const std::optional<Threshold> threshold = neighbours_threshold(std::move(rates));
    for (check::Probe& probe : acceptance.devices[device][Stage::burn].probes) {
      if (threshold) probe.thresholds.push_back(*threshold);
    }
  }
}

void blame_slow_pairs(Acceptance& acceptance, std::span<const std::size_t> devices, const Catalogue& catalogue,
                      const Waivers& waivers) {
  ResultFile file{.complete = true, .run = acceptance.node.run};
  for (const std::size_t device : devices) {
    file.devices.push_back(acceptance.node.devices[device].device);
    for (const check::Probe& probe : acceptance.devices[device][Stage::collectives].probes)
      file.results.insert(file.results.end(), probe.readings.begin(), probe.readings.end());
  }
  const AxisSchema schema{catalogue};
  RunSet runs{schema};
  Fleet fleet{{.waivers = waivers}};
  judge_links(runs.add({}, file), fleet);
  for (const FleetEntry& entry : fleet.entries) {
    if (!entry.is_problem()) continue;
    const DeviceRecord* const suspect = entry.link ? entry.link->device : nullptr;
    for (const std::size_t device : devices) {
      const std::string& id = acceptance.node.devices[device].device.id;
      std::optional<check::ProbeVerdict>& trouble = acceptance.devices[device][Stage::collectives].trouble;
      if (trouble || (suspect != nullptr && id != suspect->id && id != entry.link->peer_device)) continue;
      trouble = entry.verdict == FleetVerdict::undecided
                    ? check::ProbeVerdict{Health::undecided, fmt::format("cannot be judged: {}", entry.cause)}
                    : check::ProbeVerdict{Health::slow, fmt::format("has a slow link: {}", entry.cause)};
    }
  }
}

}  // namespace scratchmark::accept
