#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/measure/check/probe.hpp"
#include "tools/measure/run/device_choice.hpp"

// The state of a check, as plain values, and its diagnosis.
namespace scratchmark::check {

struct DeviceCheck {
  DeviceRecord device;
  std::vector<Probe> probes{};
  std::vector<HardwareConfig> configs{};
  /// An error outside any reading.
  std::optional<std::string> trouble{};
  /// Another process is using it, or seemed to be when the check was stopped.
  bool in_use = false;
  bool finished = false;
};

struct NodeCheck {
  RunRecord run;
  std::optional<std::uint64_t> expected_devices{};
  bool in_use_passes = false;
  /// `expected_devices` comes from the baseline, and not from --expect-devices.
  bool expects_as_baseline = false;
  /// Device discovery has finished, even if it found none.
  bool discovered = false;
  std::optional<std::string> why_no_device{};
  std::vector<DeviceCheck> devices{};
  std::optional<HiddenDevices> hidden{};
  /// Why the check ended before its devices had finished.
  std::optional<std::string> stopped{};
  bool out_of_time = false;
};

ExitCode exit_code_of(Health health, const NodeCheck& node);

struct Diagnosis {
  Health health = Health::fine;
  /// Null for the node as a whole.
  const DeviceCheck* device = nullptr;
  std::string text;
};

/// The health data that the drivers did not expose.
std::set<std::string> unseen_in(const NodeCheck& node);

/// Judges the error counters and the hardware configuration. The user's waivers are among the device's properties.
DeviceHealth diagnose_hardware(const DeviceCheck& device);

/// The faults of the node itself, such as a missing device.
std::vector<Diagnosis> diagnose_node(const NodeCheck& node);

/// "cuda:0 (0000:3b:00.0)".
std::string place_of(const DeviceRecord& device);

/// One for each device, and one for each fault of the node itself. Sorted worst first, and never empty.
std::vector<Diagnosis> diagnose(const NodeCheck& node);

}  // namespace scratchmark::check
