#pragma once

#include <optional>

#include "tools/health/device_health.hpp"

// What a healthy card should reach: the values in tools/health/expected/*.json, or else a fraction of its peak.
namespace scratchmark {

/// Arithmetic follows the core clock, which depends on the operands, the cooling and the site's settings.
inline constexpr double margin_of_arithmetic = 0.30;

/// The expected value of a case that streams through GPU memory with the default launch shape. The figure need not have
/// a value yet. Returns nullopt for other cases, for the host, for imports, and for a partition or an integrated GPU
/// that has no table entry.
std::optional<Threshold> expected_threshold(const Figure& figure, const DeviceRecord& device, const AxisSchema& schema);

/// A gross floor for large pinned copies, from the PCIe link that card and slot support. Nullopt if that is unknown.
std::optional<Threshold> host_link_threshold(const DeviceRecord& device);

/// From the rates of the other cards of its model in the same run. Nullopt if there are none.
std::optional<Threshold> neighbours_threshold(std::vector<double> rates);

/// Empty if the product has no table entry.
HardwareConfig expected_config(const DeviceRecord& device);

/// The reference for stored results. If `check` has judged them, its verdict replaces the expected values.
Reference expected_reference(const CardRun& latest, const AxisSchema& schema, const Waivers& waivers);

}  // namespace scratchmark
