#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "backends/telemetry/nvml_api.hpp"

// A libnvidia-ml with a GPU that runs free, one that is throttled and shared, and two MIG instances of the first that
// refuse most queries. As an old driver it has neither the instant power nor the new name for throttle reasons, and
// its GPUs retire pages and have no SRAM counter. tests/support/stand_in_nvml.hpp changes its answers.
#pragma GCC visibility push(default)
namespace scratchmark::nvml {

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's
#define SCRATCHMARK_EXPORT(name, ...)    \
  using SignatureOf##name = __VA_ARGS__; \
  extern "C" SignatureOf##name name;
SCRATCHMARK_NVML_CALLS(SCRATCHMARK_EXPORT)
#undef SCRATCHMARK_EXPORT

namespace {

constexpr Status uninitialized = 1;
constexpr Status not_supported = 3;
constexpr Status not_found = 6;
constexpr Status timeout = 10;
constexpr std::uint64_t idle_and_set_clocks = 0x103;

struct Gpu {
  std::string_view uuid;
  std::string_view pci_address;
  unsigned core_mhz;
  std::uint64_t clock_events;
  unsigned processes;
  bool is_instance;
};

std::array<Gpu, 4> gpus{
    {{"GPU-free", "0000:1b:00.0", 1980, idle_and_set_clocks, 1, false},
     {"GPU-throttled", "0000:43:00.0", 1200, software_power_cap | hardware_thermal_slowdown, 100, false},
     {"MIG-instance", "", 0, 0, 2, true},
     {"MIG-second", "", 0, 0, 0, true}}};
constexpr unsigned whole_gpus = 2;
std::atomic<int> users = 0;

const Gpu& gpu_of(Device device) { return *static_cast<const Gpu*>(device); }

template <class Answer>
Status answer(Device device, Answer* place, std::type_identity_t<Answer> value) {
  if (users == 0) return uninitialized;
  if (gpu_of(device).is_instance) return not_supported;
  *place = value;
  return success;
}

Status answer_text(char* place, unsigned room, const char* text) {
  if (std::strlen(text) >= room) return insufficient_size;
  std::copy_n(text, std::strlen(text) + 1, place);
  return success;
}

Status find(std::string_view Gpu::* key, const char* wanted, Device* device) {
  if (users == 0) return uninitialized;
  auto* const gpu = std::ranges::find(gpus, wanted, key);
  if (gpu == gpus.end()) return not_found;
  *device = gpu;
  return success;
}

std::ifstream setting(const std::string& name) {
  const char* const folder = std::getenv("SCRATCHMARK_STAND_IN_NVML");
  return std::ifstream{folder == nullptr ? "" : folder + ("/" + name)};
}

/// With the number that a test has set, in which a negative one is a status. "everything" overrides the others.
template <class Answer>
Status answer_as_set(Device device, Answer* place, const std::string& name, std::int64_t value = 0) {
  if (std::int64_t set = 0; setting("everything") >> set || setting(name) >> set) value = set;
  return value < 0 ? static_cast<Status>(-value) : answer(device, place, static_cast<Answer>(value));
}

constexpr std::int64_t withheld = -std::int64_t{not_supported};
#ifdef SCRATCHMARK_OLD_DRIVER
constexpr bool is_old = true;
#else
constexpr bool is_old = false;
#endif

/// Each field's name for tests, and its value on a healthy GPU.
const std::map<unsigned, std::pair<const char*, std::int64_t>> fields{
    {field_of_pages_retired_corrected, {"pages_corrected", is_old ? 0 : withheld}},
    {field_of_pages_retired_uncorrected, {"pages_uncorrected", is_old ? 0 : withheld}},
    {field_of_pages_pending, {"pages_pending", is_old ? 0 : withheld}},
    {field_of_nvlink_flit_errors, {"nvlink_flit_errors", 0}},
    {field_of_nvlink_data_errors, {"nvlink_data_errors", 0}},
    {field_of_nvlink_replays, {"nvlink_replays", 0}},
    {field_of_nvlink_recoveries, {"nvlink_recoveries", 0}},
    {field_of_nvlink5_failed_recoveries, {"nvlink5_failed_recoveries", withheld}},
    {field_of_data_link_replays, {"nvlink_dl_replays", withheld}},
    {field_of_data_link_recoveries, {"nvlink_dl_recoveries", withheld}},
    {field_of_data_link_crc_errors, {"nvlink_dl_crc_errors", withheld}},
    {field_of_memory_celsius, {"memory_celsius", 70}},
    {field_of_nvlink_count, {"nvlinks", 18}},
    {field_of_pcie_replays, {"pcie_replays", 3}},
    {field_of_c2c_link_count, {"c2c_links", withheld}},
    {field_of_instant_milliwatts, {"milliwatts", is_old ? withheld : 512'500}},
    {field_of_reset_status, {"reset_status", withheld}},
    {field_of_recovery_action, {"recovery_action", is_old ? withheld : 0}}};

std::string kind_of(unsigned errors) { return errors == corrected_errors ? "_corrected" : "_uncorrected"; }

struct Listener {
  Device device = nullptr;
  std::size_t delivered = 0;
};

}  // namespace

extern "C" {

Status nvmlInit_v2() {
  ++users;
  return success;
}

Status nvmlShutdown() {
  if (users == 0) return uninitialized;
  --users;
  return success;
}

Status nvmlSystemGetDriverVersion(char* text, unsigned room) { return answer_text(text, room, "580.65.06"); }
Status nvmlDeviceGetHandleByUUID(const char* uuid, Device* device) { return find(&Gpu::uuid, uuid, device); }
Status nvmlDeviceGetHandleByPciBusId_v2(const char* id, Device* device) { return find(&Gpu::pci_address, id, device); }

Status nvmlDeviceGetVbiosVersion(Device device, char* text, unsigned room) {
  return gpu_of(device).is_instance ? not_supported : answer_text(text, room, "96.00.74.00.01");
}

Status nvmlDeviceGetEccMode(Device device, unsigned* now, unsigned* after_restart) {
  *after_restart = 0;
  return answer(device, now, 1);
}

Status nvmlDeviceGetEnforcedPowerLimit(Device device, unsigned* milliwatts) {
  return answer(device, milliwatts, 700'000);
}
Status nvmlDeviceGetCurrPcieLinkGeneration(Device device, unsigned* number) {
  return answer_as_set(device, number, "generation", 4);
}
Status nvmlDeviceGetMaxPcieLinkGeneration(Device device, unsigned* number) { return answer(device, number, 5); }
Status nvmlDeviceGetCurrPcieLinkWidth(Device device, unsigned* lanes) {
  return answer_as_set(device, lanes, "width", 8);
}
Status nvmlDeviceGetMaxPcieLinkWidth(Device device, unsigned* lanes) { return answer(device, lanes, 16); }
Status nvmlDeviceGetPowerUsage(Device device, unsigned* milliwatts) { return answer(device, milliwatts, 120'000); }
Status nvmlDeviceGetUtilizationRates(Device device, Utilization* rates) { return answer(device, rates, {97, 80}); }

Status nvmlDeviceGetMemoryInfo_v2(Device device, Memory* memory) {
  return memory->version == Memory{}.version ? answer(device, &memory->used, 5'000'000'000) : not_supported;
}

Status nvmlDeviceGetClockInfo(Device device, unsigned clock, unsigned* mhz) {
  if (clock == clock_of_memory) return answer(device, mhz, 2619);
  return clock == clock_of_multiprocessors ? answer(device, mhz, gpu_of(device).core_mhz) : not_supported;
}

Status nvmlDeviceGetTemperature(Device device, unsigned sensor, unsigned* celsius) {
  return sensor == sensor_of_die ? answer(device, celsius, 61) : not_supported;
}

Status nvmlDeviceGetTemperatureThreshold(Device device, unsigned threshold, unsigned* celsius) {
  return threshold == threshold_of_shutdown ? answer(device, celsius, 95) : not_supported;
}

// The call succeeds even where its fields do not.
Status nvmlDeviceGetFieldValues(Device device, int /*count*/, FieldValue* field) {
  const auto& [name, healthy] = fields.at(field->id);
  std::uint64_t value = 0;
  field->status = answer_as_set(device, &value, name, healthy);
  const bool is_wide = std::string_view{name}.starts_with("nvlink_");
  field->type = is_wide ? type_of_unsigned_long_long : type_of_unsigned_int;
  field->unsigned_int = static_cast<unsigned>(value);
  field->rest_of_union = is_wide ? static_cast<unsigned>(value >> 32U) : 0xDEAD;
  return success;
}

Status nvmlDeviceGetSerial(Device device, char* text, unsigned room) {
  return gpu_of(device).is_instance ? not_supported : answer_text(text, room, "1650000000001");
}

Status nvmlDeviceGetBoardPartNumber(Device device, char* text, unsigned room) {
  return gpu_of(device).is_instance ? not_supported : answer_text(text, room, "692-0000-0000");
}

Status nvmlDeviceGetPerformanceState(Device device, unsigned* state) { return answer_as_set(device, state, "state"); }

Status nvmlDeviceGetMemoryErrorCounter(Device device, unsigned kind, unsigned period, unsigned place,
                                       std::uint64_t* count) {
  // Errors of the GPU's whole life, which no rule is about.
  if (period != since_reset) return answer(device, count, 9);
  if (place == in_device_memory) return answer_as_set(device, count, "memory" + kind_of(kind));
  return place == in_sram && !is_old ? answer_as_set(device, count, "sram" + kind_of(kind)) : not_supported;
}

Status nvmlDeviceGetTotalEccErrors(Device device, unsigned kind, unsigned /*period*/, std::uint64_t* count) {
  return answer_as_set(device, count, "all" + kind_of(kind), is_old ? 0 : withheld);
}

#ifndef SCRATCHMARK_OLD_DRIVER
Status nvmlDeviceGetSramEccErrorStatus(Device device, SramStatus* status) {
  if (status->version != SramStatus{}.version) return not_supported;
  return answer_as_set(device, &status->threshold_exceeded, "sram_threshold");
}

Status nvmlDeviceGetRemappedRows(Device device, unsigned* corrected, unsigned* uncorrected, unsigned* pending,
                                 unsigned* failed) {
  return std::max({answer_as_set(device, corrected, "rows_corrected"),
                   answer_as_set(device, uncorrected, "rows_uncorrected"),
                   answer_as_set(device, pending, "rows_pending"), answer_as_set(device, failed, "rows_failed")});
}
#endif

Status nvmlEventSetCreate(EventSet* set) {
  *set = std::make_unique<Listener>().release();
  return success;
}

Status nvmlEventSetFree(EventSet set) {
  const std::unique_ptr<Listener> listener{static_cast<Listener*>(set)};
  return success;
}

Status nvmlDeviceRegisterEvents(Device device, std::uint64_t kinds, EventSet set) {
  unsigned unused = 0;
  if (kinds == critical_xid_events) static_cast<Listener*>(set)->device = device;
  return answer_as_set(device, &unused, "listening");
}

Status nvmlEventSetWait_v2(EventSet set, Event* event, unsigned /*milliseconds*/) {
  Listener& listener = *static_cast<Listener*>(set);
  std::ifstream file = setting("xids");
  const std::vector<std::uint64_t> xids(std::istream_iterator<std::uint64_t>{file}, {});
  if (listener.device == nullptr || listener.delivered >= xids.size()) return timeout;
  *event = {listener.device, critical_xid_events, xids[listener.delivered++], 0, 0};
  return success;
}

#ifdef SCRATCHMARK_OLD_DRIVER
Status nvmlDeviceGetCurrentClocksThrottleReasons(Device device, std::uint64_t* bits) {
#else
Status nvmlDeviceGetCurrentClocksEventReasons(Device device, std::uint64_t* bits) {
#endif
  return answer(device, bits, gpu_of(device).clock_events);
}

Status nvmlDeviceGetComputeRunningProcesses_v3(Device device, unsigned* count, void* entries) {
  constexpr std::size_t entry_bytes = 24;
  const unsigned room = std::exchange(*count, gpu_of(device).processes);
  if (room < *count) return insufficient_size;
  std::memset(entries, 1, *count * entry_bytes);
  return success;
}

Status nvmlDeviceGetMPSComputeRunningProcesses_v3(Device device, unsigned* count, void* /*entries*/) {
  return answer_as_set(device, count, "mps_clients");
}

Status nvmlDeviceGetCount_v2(unsigned* count) { return answer(gpus.data(), count, whole_gpus); }

Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  return index < whole_gpus ? answer(gpus.data(), device, &gpus.at(index)) : not_found;
}

Status nvmlDeviceGetUUID(Device device, char* text, unsigned room) {
  return answer_text(text, room, std::string{gpu_of(device).uuid}.c_str());
}

Status nvmlDeviceGetMaxMigDeviceCount(Device device, unsigned* count) { return answer(device, count, 7); }

// The instances take every other slot.
Status nvmlDeviceGetMigDeviceHandleByIndex(Device device, unsigned place, Device* instance) {
  unsigned instances = 0;
  answer_as_set(device, &instances, "mig_instances");
  if (device != gpus.data() || place % 2 != 0 || place / 2 >= instances) return not_found;
  return answer(device, instance, &gpus.at(whole_gpus + (place / 2)));
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace scratchmark::nvml
#pragma GCC visibility pop
