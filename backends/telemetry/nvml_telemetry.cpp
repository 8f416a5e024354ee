#include "backends/telemetry/nvml_telemetry.hpp"

#include <array>

#include <algorithm>
#include "backends/gpu/sysfs.hpp"
#include "backends/telemetry/nvml_session.hpp"
#include "backends/telemetry/settings.hpp"
#include "backends/telemetry/throttle_bits.hpp"

namespace scratchmark {
namespace {

constexpr auto throttle_bits = std::to_array<ThrottleBits>({
    {"power", nvml::software_power_cap},
    {"thermal", nvml::software_thermal_slowdown | nvml::hardware_thermal_slowdown},
    {"power-brake", nvml::hardware_power_brake},
    {"hardware-slowdown", nvml::hardware_slowdown},
    {"sync-boost", nvml::sync_boost},
});

class NvmlTelemetry final : public Telemetry {
 public:
  NvmlTelemetry(DeviceInfo info, const std::string& library_name)
      : info_{std::move(info)},
        nvml_{info_, library_name, nvml::Session::Scope::whole_gpu},
        instance_{info_, library_name, nvml::Session::Scope::instance} {}

  Fields settings() override {
    return to_fields(
        {.driver_version = nvml_.started() ? nvml::text(api().nvmlSystemGetDriverVersion) : std::nullopt,
         .vbios_version = nvml_.ask_text(api().nvmlDeviceGetVbiosVersion),
         .serial_number = nvml_.ask_text(api().nvmlDeviceGetSerial),
         .part_number = nvml_.ask_text(api().nvmlDeviceGetBoardPartNumber),
         .ecc = ecc(),
         .power_limit_watts = in_units_of(1e3, nvml_.ask<unsigned>(api().nvmlDeviceGetEnforcedPowerLimit)),
         .shutdown_celsius = nvml_.ask<unsigned>(api().nvmlDeviceGetTemperatureThreshold, nvml::threshold_of_shutdown),
         .link = nvml_.link(),
         .card_limit = nvml_.link_limit(),
         .slot_limit = slot_limit()},
        info_);
  }

  std::optional<std::uint64_t> allocated_bytes() override {
    const auto memory = instance_.ask<nvml::Memory>(api().nvmlDeviceGetMemoryInfo_v2);
    return memory ? std::optional{memory->used} : std::nullopt;
  }

  Reading read() override {
    if (nvml_.device() == nullptr) return {};
    const auto utilization = instance_.ask<nvml::Utilization>(api().nvmlDeviceGetUtilizationRates);
    const std::optional<std::uint64_t> instant = nvml_.field(nvml::field_of_instant_milliwatts);
    const std::optional<std::uint64_t> averaged =
        instant ? std::nullopt : nvml_.ask<unsigned>(api().nvmlDeviceGetPowerUsage);
    return {.core_clock_mhz = nvml_.ask<unsigned>(api().nvmlDeviceGetClockInfo, nvml::clock_of_multiprocessors),
            .memory_clock_mhz = nvml_.ask<unsigned>(api().nvmlDeviceGetClockInfo, nvml::clock_of_memory),
            .power_watts = in_units_of(1e3, instant ? instant : averaged),
            .temperature_celsius = nvml_.ask<unsigned>(api().nvmlDeviceGetTemperature, nvml::sensor_of_die),
            .throttle_reasons = throttle_reasons(),
            .processes = processes(),
            .busy_percent = utilization ? std::optional<double>{utilization->gpu_percent} : std::nullopt,
            .memory_temperature_celsius = memory_celsius(),
            .power_is_averaged = averaged.has_value()};
  }

 private:
  [[nodiscard]] const nvml::Library& api() const { return nvml_.api(); }

  /// A GPU beside a Grace processor moves its data over another link, so its PCIe link has no expected speed.
  [[nodiscard]] PcieLink slot_limit() const {
    if (!info_.pci_address || nvml_.field(nvml::field_of_c2c_link_count).value_or(0) != 0) return {};
    return PciePort{system_root(), *info_.pci_address}.slot_limit();
  }

  /// A GPU without the sensor gives zero.
  [[nodiscard]] std::optional<double> memory_celsius() const {
    const auto celsius = nvml_.field(nvml::field_of_memory_celsius);
    return celsius == 0U ? std::nullopt : in_units_of(1, celsius);
  }

  [[nodiscard]] std::optional<bool> ecc() const {
    unsigned now = 0;
    // The answer is the mode after the next restart.
    return nvml_.ask<unsigned>(api().nvmlDeviceGetEccMode, &now) ? std::optional{now != 0} : std::nullopt;
  }

  [[nodiscard]] std::optional<std::vector<std::string>> throttle_reasons() const {
    auto status = nvml_.ask<std::uint64_t>(api().nvmlDeviceGetCurrentClocksEventReasons);
    // Its name before driver 535.
    if (!status) status = nvml_.ask<std::uint64_t>(api().nvmlDeviceGetCurrentClocksThrottleReasons);
    return status ? std::optional{reasons_in(*status, throttle_bits)} : std::nullopt;
  }

  /// The clients of MPS have a list of their own. The main list has their server, which is not counted, and may have
  /// them too.
  [[nodiscard]] std::optional<std::uint32_t> processes() const {
    const std::optional<std::uint32_t> listed = length_of(api().nvmlDeviceGetComputeRunningProcesses_v3);
    const std::uint32_t clients = length_of(api().nvmlDeviceGetMPSComputeRunningProcesses_v3).value_or(0);
    return clients == 0 ? listed : std::max(clients + 1, listed.value_or(0)) - 1;
  }

  [[nodiscard]] std::optional<std::uint32_t> length_of(nvml::Status (*list)(nvml::Device, unsigned*, void*)) const {
    if (list == nullptr || instance_.device() == nullptr) return std::nullopt;
    std::array<nvml::ProcessEntry, 64> entries{};
    unsigned count = entries.size();
    const nvml::Status status = list(instance_.device(), &count, entries.data());
    return status == nvml::success || status == nvml::insufficient_size ? std::optional{count} : std::nullopt;
  }

  DeviceInfo info_;
  /// A MIG instance has memory and processes of its own. Its clocks, power and link are those of its GPU.
  nvml::Session nvml_;
  nvml::Session instance_;
};

}  // namespace

std::unique_ptr<Telemetry> open_nvml_telemetry(const DeviceInfo& info, const std::string& library_name) {
  return std::make_unique<NvmlTelemetry>(info, library_name);
}

}  // namespace scratchmark
