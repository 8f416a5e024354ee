#include "backends/telemetry/nvml_telemetry.hpp"

#include <gmock/gmock.h>

#include "backends/gpu/shared_library.hpp"
#include "backends/telemetry/hidden_by_mig.hpp"
#include "backends/telemetry/nvml_api.hpp"
#include "backends/telemetry/other_users.hpp"
#include "tests/support/stand_in_hip.hpp"
#include "tests/support/stand_in_nvml.hpp"

namespace scratchmark {
namespace {

using Reasons = std::vector<std::string>;

std::string library_in(const char* folder) { return test::stand_in_folder() / folder / "libnvidia-ml.so.1"; }

std::unique_ptr<Telemetry> telemetry_of(const char* uuid, const char* pci_address, const char* folder = "nvml") {
  return open_nvml_telemetry({.backend = "cuda", .uuid = uuid, .pci_address = pci_address}, library_in(folder));
}

DeviceInfo mig_instance(const char* uuid) {
  return {.backend = "cuda",
          .uuid = uuid,
          .pci_address = "0000:1b:00.0",
          .details = {{"ecc", true}, {"partition", "MIG 1g.10gb"}}};
}

TEST(NvmlTelemetry, ReadsInOurUnitsAndDoesNotCallIdlingThrottling) {
  EXPECT_EQ(telemetry_of("GPU-free", "0000:1b:00.0")->read(), (Reading{1980, 2619, 512.5, 61, Reasons{}, 1, 97, 70}));
  EXPECT_EQ(telemetry_of("GPU-free", "0000:1b:00.0")->allocated_bytes(), 5'000'000'000);
}

TEST(NvmlTelemetry, GivesTheSettings) {
  const test::StandInNvml driver;
  EXPECT_EQ(telemetry_of("GPU-free", "0000:1b:00.0")->settings(), (Fields{{"driver_version", "580.65.06"},
                                                                          {"vbios_version", "96.00.74.00.01"},
                                                                          {"serial_number", "1650000000001"},
                                                                          {"part_number", "692-0000-0000"},
                                                                          {"ecc", true},
                                                                          {"partition", {}},
                                                                          {"power_limit_watts", 700.0},
                                                                          {"shutdown_celsius", 95.0},
                                                                          {"memory_shutdown_celsius", {}},
                                                                          {"pcie_generation", 4},
                                                                          {"pcie_generation_max", 5},
                                                                          {"pcie_generation_slot", {}},
                                                                          {"pcie_width", 8},
                                                                          {"pcie_width_max", 16},
                                                                          {"pcie_width_slot", {}}}));
}

TEST(NvmlTelemetry, NamesThrottleReasonsAndCountsMoreProcessesThanItHasRoomFor) {
  const Reading reading = telemetry_of("GPU-throttled", "0000:43:00.0")->read();
  EXPECT_EQ(reading.throttle_reasons, (Reasons{"power", "thermal"}));
  EXPECT_EQ(reading.processes, 100);
}

TEST(NvmlTelemetry, JoinsByUuidThenByAddressAndNeverByNumber) {
  EXPECT_EQ(telemetry_of("GPU-throttled", "0000:1b:00.0")->read().core_clock_mhz, 1200);
  EXPECT_EQ(telemetry_of("GPU-other", "0000:43:00.0")->read().core_clock_mhz, 1200);
  EXPECT_EQ(telemetry_of("GPU-other", "0000:99:00.0")->read(), Reading{});
}

TEST(NvmlTelemetry, AMigInstanceHasItsGpusSensorsAndItsOwnProcesses) {
  const auto telemetry = open_nvml_telemetry(mig_instance("MIG-instance"), library_in("nvml"));
  EXPECT_EQ(telemetry->read(), (Reading{1980, 2619, 512.5, 61, Reasons{}, 2, {}, 70}));
  const Fields settings = telemetry->settings();
  EXPECT_EQ(settings.get("power_limit_watts"), Value{700.0});
  EXPECT_EQ(settings.get("partition"), Value{"MIG 1g.10gb"});
}

TEST(NvmlTelemetry, DoesNotTakeTheWholeGpusUsersForThoseOfAnInstance) {
  const auto telemetry = open_nvml_telemetry(mig_instance("MIG-other"), library_in("nvml"));
  EXPECT_EQ(telemetry->read().processes, std::nullopt);
  EXPECT_EQ(telemetry->read().busy_percent, std::nullopt);
  EXPECT_EQ(telemetry->allocated_bytes(), std::nullopt);
}

TEST(NvmlTelemetry, CountsTheClientsOfMpsInPlaceOfTheirServer) {
  const test::StandInNvml driver;
  for (const unsigned clients : {1U, 3U}) {
    driver.set("mps_clients", clients);
    EXPECT_EQ(telemetry_of("GPU-free", "0000:1b:00.0")->read().processes, clients);
  }
  // Where the main list has the clients too.
  driver.set("mps_clients", 99);
  EXPECT_EQ(telemetry_of("GPU-throttled", "0000:43:00.0")->read().processes, 99);
}

TEST(HiddenByMig, AreThoseThatTheProcessWasGivenAndDoesNotSee) {
  using Uuids = std::vector<std::string>;
  const test::StandInNvml driver;
  const auto hidden = [](const std::optional<std::string>& variable, const std::vector<DeviceInfo>& seen) {
    const test::ScopedVariable visible{"CUDA_VISIBLE_DEVICES", variable};
    return devices_hidden_by_mig(seen, library_in("nvml"));
  };
  const DeviceInfo first = mig_instance("MIG-instance");
  EXPECT_EQ(hidden({}, {mig_instance("GPU-free")}), Uuids{});
  driver.set("mig_instances", 2);
  EXPECT_EQ(hidden({}, {first}), (Uuids{"MIG-second", "GPU-throttled"}));
  EXPECT_EQ(hidden({}, {first, mig_instance("MIG-second"), mig_instance("GPU-throttled")}), Uuids{});
  EXPECT_EQ(hidden("MIG-instance", {first}), Uuids{});
  EXPECT_EQ(hidden("MIG-instance,MIG-sec", {first}), Uuids{"MIG-second"});
}

TEST(OtherUsers, ExplainAFailureByTheirNumberOrByTheirMemory) {
  const auto crowded = [](const char* uuid, std::uint64_t memory) {
    return is_crowded_out(*telemetry_of(uuid, ""), {.backend = "cuda", .memory_bytes = memory});
  };
  EXPECT_FALSE(crowded("GPU-free", 80'000'000'000));
  EXPECT_TRUE(crowded("GPU-free", 8'000'000'000));
  EXPECT_TRUE(crowded("GPU-throttled", 80'000'000'000));
}

TEST(NvmlTelemetry, FallsBackOnAnOldDriversCalls) {
  const Reading reading = telemetry_of("GPU-throttled", "0000:43:00.0", "old-nvml")->read();
  EXPECT_EQ(reading.power_watts, 120);
  EXPECT_EQ(reading.throttle_reasons, (Reasons{"power", "thermal"}));
}

TEST(NvmlTelemetry, ShutsDownOnlyItsOwnUse) {
  auto first = telemetry_of("GPU-free", "0000:1b:00.0");
  telemetry_of("GPU-throttled", "0000:43:00.0").reset();
  EXPECT_EQ(first->read().core_clock_mhz, 1980);
  first.reset();
  EXPECT_NE(SharedLibrary{library_in("nvml")}.find<nvml::Status()>("nvmlShutdown")(), nvml::success);
}

TEST(Telemetry, KnowsNothingWithoutTheLibraryOrForTheHost) {
  for (const auto& telemetry :
       {telemetry_of("GPU-free", "0000:1b:00.0", "missing"), open_telemetry({.backend = "host"})}) {
    EXPECT_EQ(telemetry->read(), Reading{});
    const Fields settings = telemetry->settings();
    EXPECT_TRUE(settings.contains("driver_version"));
    for (const auto& [name, value] : settings) EXPECT_TRUE(value.is_null()) << name;
  }
}

}  // namespace
}  // namespace scratchmark
