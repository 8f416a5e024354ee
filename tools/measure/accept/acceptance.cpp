#include "tools/measure/accept/acceptance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "tools/measure/accept/stage_figures.hpp"

namespace scratchmark::accept {
namespace {

using check::ProbeVerdict;

ProbeVerdict not_run(const Acceptance& acceptance, const DeviceStages& device) {
  if (device.withdrawn && device.withdrawn->health == Health::in_use) return *device.withdrawn;
  if (device.withdrawn) return {Health::not_measured, "was not tested, since it " + device.withdrawn->text};
  return {Health::not_measured,
          "was not tested to the end: " + acceptance.node.stopped.value_or("the run has not ended")};
}

bool has_any_counter(const DeviceRecord& device) {
  return std::ranges::any_of(device.properties, [](const auto& field) {
    const auto& [name, value] = field;
    return name.ends_with("_after") && !value.is_null();
  });
}

ProbeVerdict judge_health(const Acceptance& acceptance, std::size_t index) {
  const check::DeviceCheck& device = acceptance.node.devices[index];
  const DeviceHealth health = check::diagnose_hardware(device);
  std::vector<std::string> faults;
  faults.reserve(health.evidence.size());
  for (const Evidence& one : health.evidence) faults.push_back(one.text);
  if (!faults.empty()) return {Health::faulty, "is faulty: " + join(faults, "; ")};
  if (!acceptance.devices[index][Stage::health].finished) return not_run(acceptance, acceptance.devices[index]);
  if (!has_any_counter(device.device))
    return {Health::not_measured, "could not be measured: its driver gives none of the error counters"};
  return {Health::fine,
          "no hardware errors" + (health.unseen.empty() ? "" : "; not seen: " + join(health.unseen, ", "))};
}

}  // namespace

ProbeVerdict judge(const Acceptance& acceptance, std::size_t device, Stage stage) {
  const StageRecord& record = acceptance.devices[device][stage];
  if (record.is_absent) return {Health::fine, record.remark};
  if (stage == Stage::health) return judge_health(acceptance, device);
  const DeviceRecord& described = acceptance.node.devices[device].device;
  std::vector<ProbeVerdict> found;
  if (record.trouble) found.push_back(*record.trouble);
  for (const check::Probe& probe : record.probes) found.push_back(check::diagnose(probe, described));
  if (!record.finished) found.push_back(not_run(acceptance, acceptance.devices[device]));
  const auto worst = std::ranges::min_element(found, {}, &ProbeVerdict::health);
  if (worst != found.end() && worst->health != Health::fine) return *worst;
  return {Health::fine, describe_figures(stage, record, described)};
}

std::vector<check::Diagnosis> diagnose(const Acceptance& acceptance) {
  std::vector<check::Diagnosis> all = check::diagnose_node(acceptance.node);
  for (std::size_t index = 0; index < acceptance.devices.size(); ++index) {
    const check::DeviceCheck& device = acceptance.node.devices[index];
    const std::string place = check::place_of(device.device);
    check::Diagnosis worst{Health::fine, &device, place + " passed every stage"};
    if (lacks_collective_library(acceptance.devices[index])) worst.text += " but collectives, which need a library";
    for (const StagePlan& plan : stage_plans()) {
      const auto [health, text] = judge(acceptance, index, plan.stage);
      if (health < worst.health) worst = {health, &device, fmt::format("{}: {} {}", plan.name, place, text)};
    }
    all.push_back(std::move(worst));
  }
  std::ranges::stable_sort(all, {}, &check::Diagnosis::health);
  return all;
}

}  // namespace scratchmark::accept
