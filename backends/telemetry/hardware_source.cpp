#include "backends/telemetry/hardware_source.hpp"

#include "backends/gpu/sysfs.hpp"
#include "backends/telemetry/amdgpu_counters.hpp"
#include "backends/telemetry/nvml_counters.hpp"
#include "backends/telemetry/nvml_telemetry.hpp"

namespace scratchmark {

std::unique_ptr<HardwareSource> open_hardware_source(const DeviceInfo& info) {
  if (info.backend == "cuda") return open_nvml_counters(info, nvml_library_name);
  if (info.backend == "hip") return open_amdgpu_counters(info, system_root());
  return nullptr;
}

}  // namespace scratchmark
