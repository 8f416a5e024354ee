#include "backends/telemetry/amdgpu_telemetry.hpp"

#include <fstream>
#include <sstream>

#include "backends/gpu/sysfs.hpp"
#include "backends/telemetry/amdgpu_throttling.hpp"
#include "backends/telemetry/kfd_processes.hpp"
#include "backends/telemetry/settings.hpp"
#include "common/files.hpp"

namespace scratchmark {
namespace {

namespace fs = std::filesystem;

std::string bytes_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream{file, std::ios::binary}.rdbuf();
  return bytes.str();
}

class AmdgpuTelemetry final : public Telemetry {
 public:
  AmdgpuTelemetry(const DeviceInfo& info, const fs::path& root)
      : info_{info},
        root_{root},
        folder_{pci_folder(root, info.pci_address.value_or(""))},
        sensors_{entries_of(folder_ / "hwmon", "hwmon")},
        processes_{root, info},
        throttling_{info.architecture} {
    // Gives counters their starting values.
    throttling_.reasons(bytes_of(folder_ / "gpu_metrics"));
  }

  Fields settings() override {
    const PciePort port{root_, info_.pci_address.value_or("")};
    return to_fields({.driver_version = driver_version(),
                      .vbios_version = read_system_file(folder_ / "vbios_version"),
                      .serial_number = label("serial_number"),
                      .part_number = label("product_number"),
                      .ecc = ecc(),
                      .power_limit_watts = in_units_of(1e6, sensor({"power1_cap"})),
                      .shutdown_celsius = in_units_of(1e3, sensor({"temp2_emergency", "temp1_emergency"})),
                      .memory_shutdown_celsius = in_units_of(1e3, sensor({"temp3_emergency"})),
                      .link = port.current(),
                      .card_limit = port.card_limit(),
                      .slot_limit = port.slot_limit()},
                     info_);
  }

  Reading read() override {
    const auto instant = sensor({"power1_input"});
    const auto averaged = instant ? std::nullopt : sensor({"power1_average"});
    return {.core_clock_mhz = in_units_of(1e6, sensor({"freq1_input"})),
            .memory_clock_mhz = in_units_of(1e6, sensor({"freq2_input"})),
            .power_watts = in_units_of(1e6, instant ? instant : averaged),
            // The hot spot, else the edge of the die. An MI300 has only the former, and an APU only the latter.
            .temperature_celsius = in_units_of(1e3, sensor({"temp2_input", "temp1_input"})),
            .throttle_reasons = throttling_.reasons(bytes_of(folder_ / "gpu_metrics")),
            .processes = processes_.count(),
            .busy_percent = in_units_of(1, read_system_number(folder_ / "gpu_busy_percent")),
            .memory_temperature_celsius = in_units_of(1e3, sensor({"temp3_input"})),
            .power_is_averaged = averaged.has_value()};
  }

  std::optional<std::uint64_t> allocated_bytes() override { return read_system_number(folder_ / "mem_info_vram_used"); }

 private:
  /// A card without an inventory chip has these files empty, if at all.
  [[nodiscard]] std::optional<std::string> label(std::string_view name) const {
    auto text = read_system_file(folder_ / name);
    return text && !text->empty() ? text : std::nullopt;
  }

  /// The first that has a value. Zero is none: the second die of an MI250X gives that for its power.
  [[nodiscard]] std::optional<std::uint64_t> sensor(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      for (const fs::path& folder : sensors_) {
        if (const std::uint64_t value = read_system_number(folder / name).value_or(0); value != 0) return value;
      }
    }
    return std::nullopt;
  }

  /// Only AMD's own build of the driver has a version. The one that comes with Linux goes by the kernel's.
  [[nodiscard]] std::optional<std::string> driver_version() const {
    if (auto version = read_system_file(root_ / "sys/module/amdgpu/version")) return version;
    const auto kernel = read_system_file(root_ / "proc/sys/kernel/osrelease");
    return kernel ? std::optional{"Linux " + *kernel} : std::nullopt;
  }

  /// The driver counts the memory controller's errors only where it detects them. A virtual machine may see no counter
  /// even then, so a missing one proves nothing.
  [[nodiscard]] std::optional<bool> ecc() const {
    std::error_code ignored;
    const bool counted =
        fs::exists(folder_ / "ras/umc_err_count", ignored) || fs::exists(folder_ / "ras/aca_umc", ignored);
    return counted ? std::optional{true} : std::nullopt;
  }

  DeviceInfo info_;
  fs::path root_;
  fs::path folder_;
  std::vector<fs::path> sensors_;
  KfdProcesses processes_;
  AmdgpuThrottling throttling_;
};

}  // namespace

std::unique_ptr<Telemetry> open_amdgpu_telemetry(const DeviceInfo& info, const fs::path& root) {
  return std::make_unique<AmdgpuTelemetry>(info, root);
}

}  // namespace scratchmark
