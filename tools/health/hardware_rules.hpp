#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/result.hpp"

namespace scratchmark {

/// What a GPU's error counters and link state show, by the rules of docs/hardware-errors.md.
struct HardwareStatus {
  /// Each names the cause and the next step.
  std::vector<std::string> faults{};
  /// The PCIe link under load was below what card and slot support.
  std::optional<std::string> degraded_link{};
  /// Short names of the checks that were skipped because the driver or the file did not provide the data.
  std::vector<std::string> unseen{};
};

/// The signalling rate of a PCIe link in one direction, in Gbit/s.
double pcie_gigabits(std::uint64_t generation, std::uint64_t lanes);

/// Empty for the host and for imported results.
HardwareStatus hardware_status_of(const DeviceRecord& device);

}  // namespace scratchmark
