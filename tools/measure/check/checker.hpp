#pragma once

#include <functional>
#include <mutex>
#include <span>

#include <condition_variable>
#include <set>
#include "tools/measure/check/health.hpp"
#include "tools/measure/run/run_options.hpp"

namespace scratchmark::check {

/// Runs the check. Any thread may take a snapshot of its state, even while a device hangs.
class Checker {
 public:
  Checker(NodeCheck start, const TargetSettings& settings) : settings_{settings}, node_{std::move(start)} {}

  /// Takes the node with the devices that were found.
  void begin(NodeCheck discovered);
  /// Checks each device on its own thread, so that a hung device blocks no other. Throws UsageError if a floor or a
  /// case does not suit a device.
  void check_in_parallel(const std::vector<ChosenDevice>& devices, std::span<const Case> cases, const Floors& floors);

  [[nodiscard]] NodeCheck so_far() const;

 private:
  void check_device(std::size_t index, const ChosenDevice& device, std::span<const Case> cases, const Floors& floors);
  void measure(DeviceCheck& state, const ChosenDevice& device, std::span<const Case> cases, const Floors& floors,
               const std::function<void()>& publish);
  void wait_for_other_partitions(const DeviceInfo& device);

  const TargetSettings& settings_;
  mutable std::mutex mutex_;
  NodeCheck node_;
  /// The PCI address of each AMD partition that is still probing for other processes.
  std::multiset<std::string> probing_;
  std::condition_variable probing_done_;
  /// Serializes the transfer tests, since GPUs often share a link to the host.
  std::timed_mutex link_;
};

/// The cases for these tests. The presets include them, so that most result files can be a baseline.
CaseRequest check_request(const std::vector<std::string>& tests);

}  // namespace scratchmark::check
