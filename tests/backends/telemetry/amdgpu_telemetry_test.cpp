#include "backends/telemetry/amdgpu_telemetry.hpp"

#include <gtest/gtest.h>

#include <unistd.h>
#include "backends/telemetry/kfd_processes.hpp"
#include "tests/support/temporary_folder.hpp"

namespace scratchmark {
namespace {

namespace fs = std::filesystem;

/// A card behind its own two bridges, laid out as Linux does.
class AmdgpuFiles : public testing::Test {
 protected:
  AmdgpuFiles() {
    root_.write(slot_ / "vendor", "0x1022\n");
    for (const fs::path& folder : {port_, gpu_.parent_path(), gpu_}) root_.write(folder / "vendor", "0x1002\n");
    fs::create_directories(root_.path() / "sys/bus/pci/devices");
    fs::create_directory_symlink(root_.path() / gpu_, root_.path() / "sys/bus/pci/devices/0000:c3:00.0");
  }

  void write(const fs::path& name, std::string_view text) const { root_.write(name, text); }
  void write_gpu(const fs::path& name, std::string_view text) const { write(gpu_ / name, text); }
  void write_sensor(const char* name, std::string_view text) const { write_gpu(fs::path{"hwmon/hwmon3"} / name, text); }
  void write_port(const char* name, std::string_view text) const { write(port_ / name, text); }

  void add_node(const char* node, const char* gpu_id, int location) const {
    write(kfd_ / "topology/nodes" / node / "gpu_id", gpu_id);
    write(kfd_ / "topology/nodes" / node / "properties",
          "simd_count 1216\nlocation_id " + std::to_string(location) + "\ndomain 0\n");
  }

  void add_queue(const char* process, const char* queue, const char* gpu_id) const {
    write(kfd_ / "proc" / process / "queues" / queue / "gpuid", gpu_id);
  }

  void add_memory(const char* process, const char* file, const char* bytes) const {
    write(kfd_ / "proc" / process / file, bytes);
  }

  [[nodiscard]] const fs::path& root() const { return root_.path(); }

  [[nodiscard]] std::unique_ptr<Telemetry> open(const Value& partition = {}) const {
    return open_amdgpu_telemetry({.backend = "hip",
                                  .architecture = "gfx90a",
                                  .pci_address = "0000:c3:00.0",
                                  .details = {{"partition", partition}}},
                                 root_.path());
  }

 private:
  test::TemporaryFolder root_;
  fs::path slot_ = "sys/devices/pci0000:c0/0000:c0:01.1";
  fs::path port_ = slot_ / "0000:c1:00.0";
  fs::path gpu_ = port_ / "0000:c2:00.0/0000:c3:00.0";
  fs::path kfd_ = "sys/class/kfd/kfd";
};

TEST_F(AmdgpuFiles, MissingOrGarbledAreUnknown) {
  write_sensor("freq1_input", "N/A\n");
  write_gpu("gpu_metrics", "?");
  write_gpu("serial_number", "\n");
  write_port("current_link_speed", "Unknown\n");
  const auto telemetry = open();
  EXPECT_EQ(telemetry->read(), Reading{});
  for (const auto& [name, value] : telemetry->settings()) EXPECT_TRUE(value.is_null()) << name;
}

TEST_F(AmdgpuFiles, AreReadAnewEachTimeAndInOurUnits) {
  write_sensor("freq1_input", "1700000000\n");
  write_sensor("freq2_input", "1600000000\n");
  write_sensor("power1_average", "93000000\n");
  write_sensor("temp1_input", "41000\n");
  write_gpu("gpu_busy_percent", "0\n");
  const auto telemetry = open();
  EXPECT_EQ(telemetry->read(), (Reading{1700, 1600, 93, 41, {}, {}, 0, {}, true}));

  write_sensor("power1_input", "455500000\n");
  write_sensor("temp2_input", "68000\n");
  write_sensor("temp3_input", "74000\n");
  write_gpu("gpu_busy_percent", "100\n");
  std::string metrics(120, '\0');
  metrics[2] = 1;
  metrics[3] = 3;
  metrics[112] = 1;
  write_gpu("gpu_metrics", metrics);
  EXPECT_EQ(telemetry->read(), (Reading{1700, 1600, 455.5, 68, std::vector<std::string>{"power"}, {}, 100, 74}));
}

TEST_F(AmdgpuFiles, GiveNoPowerForTheSecondDieOfAnMi250x) {
  write_sensor("power1_average", "0\n");
  EXPECT_EQ(open()->read().power_watts, std::nullopt);
}

TEST_F(AmdgpuFiles, GiveTheSettingsWithTheLinkToTheSlot) {
  write("sys/module/amdgpu/version", "6.8.5\n");
  write_gpu("vbios_version", "113-D65201-042\n");
  write_gpu("ras/umc_err_count", "ue: 0\nce: 0\n");
  write_sensor("power1_cap", "560000000\n");
  write_sensor("temp2_emergency", "110000\n");
  write_sensor("temp3_emergency", "105000\n");
  write_gpu("current_link_speed", "16.0 GT/s PCIe\n");
  write_gpu("current_link_width", "16\n");
  write_port("current_link_speed", "2.5 GT/s PCIe\n");
  write_port("max_link_speed", "32.0 GT/s PCIe\n");
  write_port("current_link_width", "4\n");
  write_port("max_link_width", "16\n");
  write_port("../max_link_speed", "16.0 GT/s PCIe\n");
  write_port("../max_link_width", "8\n");
  write_gpu("serial_number", "692200000001\n");
  write_gpu("product_number", "102-D65209-0B\n");
  EXPECT_EQ(open("CPX/NPS4")->settings(), (Fields{{"driver_version", "6.8.5"},
                                                  {"vbios_version", "113-D65201-042"},
                                                  {"serial_number", "692200000001"},
                                                  {"part_number", "102-D65209-0B"},
                                                  {"ecc", true},
                                                  {"partition", "CPX/NPS4"},
                                                  {"power_limit_watts", 560.0},
                                                  {"shutdown_celsius", 110.0},
                                                  {"memory_shutdown_celsius", 105.0},
                                                  {"pcie_generation", 1},
                                                  {"pcie_generation_max", 5},
                                                  {"pcie_generation_slot", 4},
                                                  {"pcie_width", 4},
                                                  {"pcie_width_max", 16},
                                                  {"pcie_width_slot", 8}}));
}

TEST_F(AmdgpuFiles, NameTheKernelForTheDriverThatComesWithIt) {
  write("proc/sys/kernel/osrelease", "6.8.0-45\n");
  EXPECT_EQ(open()->settings().get("driver_version"), Value{"Linux 6.8.0-45"});
}

TEST_F(AmdgpuFiles, CountProcessesWithAQueueOnThisGpuOrItsOtherPartitions) {
  add_node("0", "0", 0);
  add_node("1", "111", 0xc300);
  add_node("2", "222", 0xc301);
  add_node("3", "333", 0x8300);
  add_queue("1000", "0", "111");
  add_queue("1000", "1", "111");
  add_queue("1001", "0", "222");
  add_queue("1002", "0", "333");
  EXPECT_EQ(open()->read().processes, 1);
  EXPECT_EQ(open("DPX/NPS1")->read().processes, 2);
}

TEST_F(AmdgpuFiles, CountAProcessWithoutAQueueOnlyIfItHoldsRealMemoryHere) {
  add_node("1", "111", 0xc300);
  add_memory("1000", "vram_111", "4000000\n");
  add_memory("1000", "vram_333", "9000000000\n");
  EXPECT_EQ(open()->read().processes, 0);
  add_memory("1001", "vram_111", "9000000000\n");
  EXPECT_EQ(open()->read().processes, 1);
}

TEST_F(AmdgpuFiles, TellThisProcessFromOthersAlsoInAContainer) {
  add_node("1", "111", 0xc300);
  const KfdProcesses processes{root(), {.backend = "hip", .pci_address = "0000:c3:00.0"}};
  add_queue(std::to_string(getpid()).c_str(), "0", "111");
  EXPECT_EQ(processes.count_others(), 0);
  // The host knows this process by another id, so the entry above is another process's.
  identify_own_kfd_process(root(), [&] { add_queue("9000001", "0", "111"); });
  EXPECT_EQ(processes.count_others(), 1);
  // Of two that start at once, only one is this process.
  identify_own_kfd_process(root(), [&] {
    for (const char* process : {"9000002", "9000003"}) add_queue(process, "0", "111");
  });
  EXPECT_EQ(processes.count_others(), 3);
}

}  // namespace
}  // namespace scratchmark
