#include "tools/results/node_run.hpp"

#include <algorithm>
#include <map>

#include "common/text.hpp"
#include "tools/results/run_set.hpp"

namespace scratchmark {

NodeRuns node_runs_of(const std::filesystem::path& path, const ResultFile& file) {
  return node_runs_of(path, file, CollectiveScan{file});
}

NodeRuns node_runs_of(const std::filesystem::path& path, const ResultFile& file, const CollectiveScan& scan) {
  NodeRuns nodes;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  const auto node_of = [&](const RunRecord& run) -> NodeRun& {
    const auto [place, is_new] = places.try_emplace({run.host, run.started}, nodes.size());
    return is_new ? nodes.emplace_back(NodeRun{path, run, file.complete}) : nodes[place->second];
  };
  for (const DeviceRecord& device : file.devices) {
    const RunRecord run = run_of(file.run, device);
    NodeRun& node = node_of(run);
    node.complete = node.complete || device.properties.get("complete") == Value{true};
    node.is_collective = (node.is_collective || !node.has_device()) && scan.ran_only_collectives(run, device.id);
    node.imported = !source_tool_of(device).empty();
    if (device.backend == "host") {
      node.measured_cpu = true;
      continue;
    }
    node.gpus.push_back({model_of(device), place_key(run, device), slot_key(run, device)});
    node.gpus_visible = std::max(node.gpus_visible, device.properties.get("devices_visible").count().value_or(0));
  }
  if (nodes.empty()) node_of(file.run).is_collective = scan.ran_only_collectives(file.run, "");
  for (const Finding& finding : file.findings) {
    if (finding.kind != "check" || file.find_device(finding.device) != nullptr) continue;
    // In a merged file, such a finding records its host and start time as a device does.
    node_of(run_of(file.run, {.id = {}, .backend = {}, .name = {}, .properties = finding.details}))
        .checks.push_back(finding);
  }
  return nodes;
}

std::string place_key(const RunRecord& run, const DeviceRecord& device) {
  std::string place = device.uuid.value_or("");
  if (place.empty()) {
    place = device.properties.get("pci_address").to_string();
    // The partitions of a GPU have one address.
    if (place.empty() || !device.properties.get("partition").is_null()) place += ' ' + id_in_run(device);
  }
  return to_lower(run.host + '\n' + place);
}

std::string slot_key(const RunRecord& run, const DeviceRecord& device) {
  const std::string address = device.properties.get("pci_address").to_string();
  if (address.empty() || !device.properties.get("partition").is_null()) return place_key(run, device);
  return to_lower(run.host + '\n' + address);
}

}  // namespace scratchmark
