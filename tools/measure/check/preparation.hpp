#pragma once

#include <string>
#include <vector>

#include "tools/measure/check/health.hpp"
#include "tools/measure/run/outputs.hpp"

// What `check` and `accept` do before they measure.
namespace scratchmark::check {

/// The limit of --expect-devices.
inline constexpr std::uint64_t max_devices = 4096;

/// An AMD partition reports the load and memory use of the whole GPU, and may share that memory with the other
/// partitions.
inline bool is_amd_partition(const DeviceInfo& device) {
  return device.backend == "hip" && !device.details.get("partition").is_null();
}

/// A failed run must not overwrite the baseline for the next. Throws UsageError.
void require_outside_baseline(const std::vector<Output>& outputs, const std::vector<std::string>& baselines);

/// Resolves --device, and notes in `node` which devices there are, how many there should be, and why any are absent.
std::vector<ChosenDevice> discover(NodeCheck& node, const Options& options, const Floors& floors,
                                   const Context& context);

}  // namespace scratchmark::check
