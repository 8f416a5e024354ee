#pragma once

#include <array>
#include <cstdint>

// The part of NVML's binary interface that telemetry uses. It is declared here because many toolkits lack nvml.h.
// A test compares it with that header.
namespace scratchmark::nvml {

using Status = std::uint32_t;
inline constexpr Status success = 0;
inline constexpr Status insufficient_size = 7;
inline constexpr Status gpu_is_lost = 15;
inline constexpr Status reset_required = 16;

using Device = void*;
using EventSet = void*;

inline constexpr unsigned clock_of_multiprocessors = 1;
inline constexpr unsigned clock_of_memory = 2;
inline constexpr unsigned threshold_of_shutdown = 0;
inline constexpr unsigned sensor_of_die = 0;
inline constexpr unsigned unknown_state = 32;

inline constexpr unsigned corrected_errors = 0;
inline constexpr unsigned uncorrected_errors = 1;
inline constexpr unsigned since_reset = 0;
inline constexpr unsigned in_device_memory = 2;
inline constexpr unsigned in_sram = 7;

inline constexpr unsigned no_recovery = 0;
inline constexpr unsigned drain_peer_traffic = 3;

inline constexpr std::uint64_t software_power_cap = 0x04;
inline constexpr std::uint64_t hardware_slowdown = 0x08;
inline constexpr std::uint64_t sync_boost = 0x10;
inline constexpr std::uint64_t software_thermal_slowdown = 0x20;
inline constexpr std::uint64_t hardware_thermal_slowdown = 0x40;
inline constexpr std::uint64_t hardware_power_brake = 0x80;

struct Utilization {
  unsigned gpu_percent;
  unsigned memory_percent;
};

struct Memory {
  /// The struct's size, with its revision in the top byte.
  unsigned version = 40U | (2U << 24U);
  std::uint64_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

struct SramStatus {
  /// As for Memory.
  unsigned version = 104U | (1U << 24U);
  std::array<std::uint64_t, 11> counts{};
  unsigned threshold_exceeded = 0;
};

inline constexpr std::uint64_t critical_xid_events = 0x08;

struct Event {
  Device device;
  std::uint64_t type;
  std::uint64_t xid;
  unsigned gpu_instance;
  unsigned compute_instance;
};

inline constexpr unsigned field_of_pages_retired_corrected = 29;
inline constexpr unsigned field_of_pages_retired_uncorrected = 30;
inline constexpr unsigned field_of_pages_pending = 31;
inline constexpr unsigned field_of_nvlink_flit_errors = 38;
inline constexpr unsigned field_of_nvlink_data_errors = 45;
inline constexpr unsigned field_of_nvlink_replays = 52;
inline constexpr unsigned field_of_nvlink_recoveries = 59;
inline constexpr unsigned field_of_memory_celsius = 82;
inline constexpr unsigned field_of_nvlink_count = 91;
inline constexpr unsigned field_of_pcie_replays = 94;
inline constexpr unsigned field_of_data_link_replays = 161;
inline constexpr unsigned field_of_data_link_recoveries = 162;
inline constexpr unsigned field_of_data_link_crc_errors = 163;
inline constexpr unsigned field_of_c2c_link_count = 170;
inline constexpr unsigned field_of_instant_milliwatts = 186;
inline constexpr unsigned field_of_nvlink5_failed_recoveries = 214;
inline constexpr unsigned field_of_reset_status = 226;
inline constexpr unsigned field_of_recovery_action = 230;
/// As a field's scope.
inline constexpr unsigned all_links = ~0U;

inline constexpr unsigned type_of_unsigned_int = 1;
inline constexpr unsigned type_of_unsigned_long = 2;
inline constexpr unsigned type_of_unsigned_long_long = 3;

struct FieldValue {
  unsigned id;
  unsigned scope;
  std::int64_t timestamp;
  std::int64_t latency;
  unsigned type;
  Status status;
  /// The start of an eight-byte union.
  unsigned unsigned_int;
  unsigned rest_of_union;
};

/// Only their count is used. An entry's size differs between drivers, and is well below this.
using ProcessEntry = std::array<std::uint64_t, 8>;

}  // namespace scratchmark::nvml

/// Calls X(name, signature) for each function. The signatures' types are those of namespace nvml.
// clang-format off
#define SCRATCHMARK_NVML_CALLS(X)                                                                  \
  X(nvmlInit_v2, Status())                                                                         \
  X(nvmlShutdown, Status())                                                                        \
  X(nvmlSystemGetDriverVersion, Status(char*, unsigned))                                           \
  X(nvmlDeviceGetHandleByUUID, Status(const char*, Device*))                                       \
  X(nvmlDeviceGetHandleByPciBusId_v2, Status(const char*, Device*))                                \
  X(nvmlDeviceGetVbiosVersion, Status(Device, char*, unsigned))                                    \
  X(nvmlDeviceGetEccMode, Status(Device, unsigned*, unsigned*))                                    \
  X(nvmlDeviceGetEnforcedPowerLimit, Status(Device, unsigned*))                                    \
  X(nvmlDeviceGetCurrPcieLinkGeneration, Status(Device, unsigned*))                                \
  X(nvmlDeviceGetMaxPcieLinkGeneration, Status(Device, unsigned*))                                 \
  X(nvmlDeviceGetCurrPcieLinkWidth, Status(Device, unsigned*))                                     \
  X(nvmlDeviceGetMaxPcieLinkWidth, Status(Device, unsigned*))                                      \
  X(nvmlDeviceGetClockInfo, Status(Device, unsigned, unsigned*))                                   \
  X(nvmlDeviceGetTemperature, Status(Device, unsigned, unsigned*))                                 \
  X(nvmlDeviceGetTemperatureThreshold, Status(Device, unsigned, unsigned*))                        \
  X(nvmlDeviceGetPowerUsage, Status(Device, unsigned*))                                            \
  X(nvmlDeviceGetFieldValues, Status(Device, int, FieldValue*))                                    \
  X(nvmlDeviceGetUtilizationRates, Status(Device, Utilization*))                                   \
  X(nvmlDeviceGetMemoryInfo_v2, Status(Device, Memory*))                                           \
  X(nvmlDeviceGetCurrentClocksEventReasons, Status(Device, std::uint64_t*))                        \
  X(nvmlDeviceGetCurrentClocksThrottleReasons, Status(Device, std::uint64_t*))                     \
  X(nvmlDeviceGetComputeRunningProcesses_v3, Status(Device, unsigned*, void*))                     \
  X(nvmlDeviceGetMPSComputeRunningProcesses_v3, Status(Device, unsigned*, void*))                  \
  X(nvmlDeviceGetCount_v2, Status(unsigned*))                                                      \
  X(nvmlDeviceGetHandleByIndex_v2, Status(unsigned, Device*))                                      \
  X(nvmlDeviceGetUUID, Status(Device, char*, unsigned))                                            \
  X(nvmlDeviceGetMaxMigDeviceCount, Status(Device, unsigned*))                                     \
  X(nvmlDeviceGetMigDeviceHandleByIndex, Status(Device, unsigned, Device*))                        \
  X(nvmlDeviceGetSerial, Status(Device, char*, unsigned))                                          \
  X(nvmlDeviceGetBoardPartNumber, Status(Device, char*, unsigned))                                 \
  X(nvmlDeviceGetPerformanceState, Status(Device, unsigned*))                                      \
  X(nvmlDeviceGetMemoryErrorCounter, Status(Device, unsigned, unsigned, unsigned, std::uint64_t*)) \
  X(nvmlDeviceGetTotalEccErrors, Status(Device, unsigned, unsigned, std::uint64_t*))               \
  X(nvmlDeviceGetSramEccErrorStatus, Status(Device, SramStatus*))                                  \
  X(nvmlDeviceGetRemappedRows, Status(Device, unsigned*, unsigned*, unsigned*, unsigned*))         \
  X(nvmlEventSetCreate, Status(EventSet*))                                                         \
  X(nvmlDeviceRegisterEvents, Status(Device, std::uint64_t, EventSet))                             \
  X(nvmlEventSetWait_v2, Status(EventSet, Event*, unsigned))                                       \
  X(nvmlEventSetFree, Status(EventSet))
// clang-format on
