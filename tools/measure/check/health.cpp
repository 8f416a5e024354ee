#include "tools/measure/check/health.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace scratchmark::check {
namespace {

ProbeVerdict unfinished(const NodeCheck& node) {
  const std::string why = node.stopped.value_or("the run has not ended");
  if (node.out_of_time) return {Health::hung, "does not answer: " + why};
  return {Health::not_measured, "could not be measured: " + why};
}

Diagnosis diagnose_device(const NodeCheck& node, const DeviceCheck& device) {
  std::vector<ProbeVerdict> found{{.text = "is fine"}};
  for (const Probe& probe : device.probes) found.push_back(diagnose(probe, device.device));
  std::vector<std::string> faults;
  for (const Evidence& one : diagnose_hardware(device).evidence) faults.push_back(one.text);
  if (!faults.empty()) found.insert(found.begin(), {Health::faulty, "is faulty: " + join(faults, "; ")});
  if (device.trouble) found.push_back({Health::not_measured, "could not be measured: " + *device.trouble});
  if (device.in_use) found.push_back(in_use());
  if (!device.finished) found.push_back(unfinished(node));
  // Another process explains lost speed and lost time, but not wrong data.
  if (std::ranges::count(found, Health::in_use, &ProbeVerdict::health) != 0) {
    std::erase_if(found,
                  [](const ProbeVerdict& one) { return one.health == Health::slow || one.health == Health::hung; });
  }
  const ProbeVerdict& worst = *std::ranges::min_element(found, {}, &ProbeVerdict::health);
  return {worst.health, &device, fmt::format("{} {}", place_of(device.device), worst.text)};
}

}  // namespace

ExitCode exit_code_of(Health health, const NodeCheck& node) {
  if (health == Health::fine || (health == Health::in_use && node.in_use_passes)) return ExitCode::fine;
  return health <= Health::slow ? ExitCode::bad_verdict : ExitCode::not_measured;
}

DeviceHealth diagnose_hardware(const DeviceCheck& device) {
  const CardRun run{.path = {}, .run = {}, .device = device.device, .complete = true};
  DeviceHealth health = scratchmark::diagnose({&run}, JudgedRuns::every_run, {.configs = device.configs}, {});
  std::erase_if(health.evidence, [](const Evidence& one) { return !one.is_fault(); });
  for (Evidence& one : health.evidence) one.run = nullptr;
  return health;
}

std::set<std::string> unseen_in(const NodeCheck& node) {
  std::set<std::string> unseen;
  for (const DeviceCheck& device : node.devices)
    std::ranges::move(diagnose_hardware(device).unseen, std::inserter(unseen, unseen.end()));
  return unseen;
}

std::vector<Diagnosis> diagnose_node(const NodeCheck& node) {
  std::vector<Diagnosis> all;
  const std::uint64_t expected = node.expected_devices.value_or(0);
  const std::string expectation = counted(expected, "device") + (node.expects_as_baseline ? " as in the baseline" : "");
  const std::size_t found = node.devices.size() + (node.hidden ? node.hidden->count : 0);
  if (!node.discovered) {
    const auto [health, text] = unfinished(node);
    all.push_back({health, nullptr, fmt::format("{} {}", node.out_of_time ? "the GPU runtime" : "the node", text)});
  } else if (node.why_no_device && expected != 0) {
    all.push_back({Health::missing, nullptr, fmt::format("expected {}, but {}", expectation, *node.why_no_device)});
  } else if (node.why_no_device) {
    all.push_back({Health::not_measured, nullptr, *node.why_no_device});
  } else if (found < expected) {
    all.push_back({Health::missing, nullptr, fmt::format("expected {}, but found {}", expectation, found)});
  }
  if (node.hidden) all.push_back({Health::not_measured, nullptr, node.hidden->why});
  return all;
}

std::string place_of(const DeviceRecord& device) {
  const Value& address = device.properties.get("pci_address");
  return address.is_null() ? device.id : fmt::format("{} ({})", device.id, address.to_string());
}

std::vector<Diagnosis> diagnose(const NodeCheck& node) {
  std::vector<Diagnosis> all = diagnose_node(node);
  for (const DeviceCheck& device : node.devices) all.push_back(diagnose_device(node, device));
  std::ranges::stable_sort(all, {}, &Diagnosis::health);
  return all;
}

}  // namespace scratchmark::check
