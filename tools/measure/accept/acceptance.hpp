#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "tools/measure/accept/stages.hpp"
#include "tools/measure/check/health.hpp"

// The state of an acceptance, as plain values, and its verdicts.
namespace scratchmark::accept {

using check::Health;

/// One stage on one device.
struct StageRecord {
  std::vector<check::Probe> probes{};
  /// What went wrong outside any probe.
  std::optional<check::ProbeVerdict> trouble{};
  /// For the stage's line, what the probes do not show.
  std::string remark{};
  /// The device has nothing of the kind, as a single GPU has no peers.
  bool is_absent = false;
  bool finished = false;
};

struct DeviceStages {
  std::array<StageRecord, static_cast<std::size_t>(Stage::health) + 1> stages{};
  /// Why its remaining stages are not run.
  std::optional<check::ProbeVerdict> withdrawn{};

  StageRecord& operator[](Stage stage) { return stages.at(static_cast<std::size_t>(stage)); }
  const StageRecord& operator[](Stage stage) const { return stages.at(static_cast<std::size_t>(stage)); }
};

struct Acceptance {
  /// Its devices have no probes of their own.
  check::NodeCheck node;
  /// One for each of the node's devices.
  std::vector<DeviceStages> devices{};
  bool finished = false;
};

/// It has peers, and NCCL or RCCL is not installed. Its links have then been tested by copies alone.
inline bool lacks_collective_library(const DeviceStages& device) {
  return device[Stage::collectives].is_absent && !device[Stage::peer_links].is_absent;
}

/// The text follows the device's name if the stage did not pass, and else gives its figures.
check::ProbeVerdict judge(const Acceptance& acceptance, std::size_t device, Stage stage);

/// One for each device, from its worst stage, and one for each fault of the node itself. Sorted worst first.
std::vector<check::Diagnosis> diagnose(const Acceptance& acceptance);

}  // namespace scratchmark::accept
