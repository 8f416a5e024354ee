#pragma once

#include <optional>
#include <string>

#include "backends/device_info.hpp"
#include "backends/gpu/pcie_link.hpp"

namespace scratchmark {

/// How a device is set up, in the same terms for both vendors.
struct Settings {
  std::optional<std::string> driver_version{};
  std::optional<std::string> vbios_version{};
  std::optional<std::string> serial_number{};
  std::optional<std::string> part_number{};
  std::optional<bool> ecc{};
  std::optional<double> power_limit_watts{};
  /// Those of the sensors in Reading.
  std::optional<double> shutdown_celsius{};
  std::optional<double> memory_shutdown_celsius{};
  PcieLink link{};
  PcieLink card_limit{};
  PcieLink slot_limit{};
};

/// The partition mode, and ECC where the driver does not say, come from what the backend found.
Fields to_fields(const Settings& settings, const DeviceInfo& info);

/// Converts from a driver's unit, of which `per_unit` make one of ours.
template <class Number>
std::optional<double> in_units_of(double per_unit, const std::optional<Number>& number) {
  return number ? std::optional{static_cast<double>(*number) / per_unit} : std::nullopt;
}

}  // namespace scratchmark
