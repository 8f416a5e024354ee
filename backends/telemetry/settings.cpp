#include "backends/telemetry/settings.hpp"

namespace scratchmark {

Fields to_fields(const Settings& settings, const DeviceInfo& info) {
  return {{"driver_version", settings.driver_version},
          {"vbios_version", settings.vbios_version},
          {"serial_number", settings.serial_number},
          {"part_number", settings.part_number},
          {"ecc", settings.ecc ? Value{*settings.ecc} : info.details.get("ecc")},
          {"partition", info.details.get("partition")},
          {"power_limit_watts", settings.power_limit_watts},
          {"shutdown_celsius", settings.shutdown_celsius},
          {"memory_shutdown_celsius", settings.memory_shutdown_celsius},
          {"pcie_generation", settings.link.generation},
          {"pcie_generation_max", settings.card_limit.generation},
          {"pcie_generation_slot", settings.slot_limit.generation},
          {"pcie_width", settings.link.width},
          {"pcie_width_max", settings.card_limit.width},
          {"pcie_width_slot", settings.slot_limit.width}};
}

}  // namespace scratchmark
