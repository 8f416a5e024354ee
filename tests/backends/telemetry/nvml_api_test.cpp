#include "backends/telemetry/nvml_api.hpp"

#include <gtest/gtest.h>

#include <cstddef>

#include "tests/support/same_abi.hpp"

#if __has_include(<nvml.h>)
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <nvml.h>
#endif

namespace scratchmark::nvml {
namespace {

TEST(NvmlApi, AgreesWithNvidiasHeader) {
#ifdef NVML_FI_DEV_GET_GPU_RECOVERY_ACTION
#define SCRATCHMARK_COMPARE(name, ...) EXPECT_TRUE((test::same_abi<__VA_ARGS__, decltype(::name)>)) << #name;
  SCRATCHMARK_NVML_CALLS(SCRATCHMARK_COMPARE)
#undef SCRATCHMARK_COMPARE
  EXPECT_EQ(success, NVML_SUCCESS);
  EXPECT_EQ(insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE);
  EXPECT_EQ(clock_of_multiprocessors, NVML_CLOCK_SM);
  EXPECT_EQ(clock_of_memory, NVML_CLOCK_MEM);
  EXPECT_EQ(threshold_of_shutdown, NVML_TEMPERATURE_THRESHOLD_SHUTDOWN);
  EXPECT_EQ(sensor_of_die, NVML_TEMPERATURE_GPU);
  EXPECT_EQ(software_power_cap, nvmlClocksThrottleReasonSwPowerCap);
  EXPECT_EQ(hardware_slowdown, nvmlClocksThrottleReasonHwSlowdown);
  EXPECT_EQ(sync_boost, nvmlClocksThrottleReasonSyncBoost);
  EXPECT_EQ(software_thermal_slowdown, nvmlClocksThrottleReasonSwThermalSlowdown);
  EXPECT_EQ(hardware_thermal_slowdown, nvmlClocksThrottleReasonHwThermalSlowdown);
  EXPECT_EQ(hardware_power_brake, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
  EXPECT_EQ(field_of_instant_milliwatts, NVML_FI_DEV_POWER_INSTANT);
  EXPECT_EQ(type_of_unsigned_int, NVML_VALUE_TYPE_UNSIGNED_INT);
  EXPECT_EQ(offsetof(FieldValue, type), offsetof(nvmlFieldValue_t, valueType));
  EXPECT_EQ(offsetof(FieldValue, status), offsetof(nvmlFieldValue_t, nvmlReturn));
  EXPECT_EQ(offsetof(FieldValue, unsigned_int), offsetof(nvmlFieldValue_t, value));
  EXPECT_EQ(offsetof(Utilization, gpu_percent), offsetof(nvmlUtilization_t, gpu));
  EXPECT_EQ(Memory{}.version, nvmlMemory_v2);
  EXPECT_EQ(offsetof(Memory, used), offsetof(nvmlMemory_v2_t, used));
  EXPECT_GE(sizeof(ProcessEntry), sizeof(nvmlProcessInfo_t));
  EXPECT_EQ(gpu_is_lost, NVML_ERROR_GPU_IS_LOST);
  EXPECT_EQ(reset_required, NVML_ERROR_RESET_REQUIRED);
  EXPECT_EQ(unknown_state, NVML_PSTATE_UNKNOWN);
  EXPECT_EQ(corrected_errors, NVML_MEMORY_ERROR_TYPE_CORRECTED);
  EXPECT_EQ(uncorrected_errors, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
  EXPECT_EQ(since_reset, NVML_VOLATILE_ECC);
  EXPECT_EQ(in_device_memory, NVML_MEMORY_LOCATION_DRAM);
  EXPECT_EQ(in_sram, NVML_MEMORY_LOCATION_SRAM);
  EXPECT_EQ(no_recovery, NVML_GPU_RECOVERY_ACTION_NONE);
  EXPECT_EQ(drain_peer_traffic, NVML_GPU_RECOVERY_ACTION_DRAIN_P2P);
  EXPECT_EQ(SramStatus{}.version, nvmlEccSramErrorStatus_v1);
  EXPECT_EQ(offsetof(SramStatus, threshold_exceeded), offsetof(nvmlEccSramErrorStatus_t, bThresholdExceeded));
  EXPECT_EQ(critical_xid_events, nvmlEventTypeXidCriticalError);
  EXPECT_EQ(offsetof(Event, type), offsetof(nvmlEventData_t, eventType));
  EXPECT_EQ(offsetof(Event, xid), offsetof(nvmlEventData_t, eventData));
  EXPECT_EQ(field_of_pages_retired_corrected, NVML_FI_DEV_RETIRED_SBE);
  EXPECT_EQ(field_of_pages_retired_uncorrected, NVML_FI_DEV_RETIRED_DBE);
  EXPECT_EQ(field_of_pages_pending, NVML_FI_DEV_RETIRED_PENDING);
  EXPECT_EQ(field_of_nvlink_flit_errors, NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL);
  EXPECT_EQ(field_of_nvlink_data_errors, NVML_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL);
  EXPECT_EQ(field_of_nvlink_replays, NVML_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL);
  EXPECT_EQ(field_of_nvlink_recoveries, NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL);
  EXPECT_EQ(field_of_memory_celsius, NVML_FI_DEV_MEMORY_TEMP);
  EXPECT_EQ(field_of_nvlink_count, NVML_FI_DEV_NVLINK_LINK_COUNT);
  EXPECT_EQ(field_of_pcie_replays, NVML_FI_DEV_PCIE_REPLAY_COUNTER);
  EXPECT_EQ(field_of_data_link_replays, NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY);
  EXPECT_EQ(field_of_data_link_recoveries, NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY);
  EXPECT_EQ(field_of_data_link_crc_errors, NVML_FI_DEV_NVLINK_ERROR_DL_CRC);
  EXPECT_EQ(field_of_c2c_link_count, NVML_FI_DEV_C2C_LINK_COUNT);
  EXPECT_EQ(field_of_nvlink5_failed_recoveries, NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS);
  EXPECT_EQ(field_of_reset_status, NVML_FI_DEV_RESET_STATUS);
  EXPECT_EQ(field_of_recovery_action, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);
  EXPECT_EQ(type_of_unsigned_long, NVML_VALUE_TYPE_UNSIGNED_LONG);
  EXPECT_EQ(type_of_unsigned_long_long, NVML_VALUE_TYPE_UNSIGNED_LONG_LONG);
#else
  GTEST_SKIP() << "no nvml.h that has recovery actions is installed";
#endif
}

}  // namespace
}  // namespace scratchmark::nvml
