#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "backends/device.hpp"
#include "benchmarks/core/kernels/scratch.hpp"
#include "benchmarks/core/tally_reader.hpp"

namespace scratchmark {

/// A device with the memory that its cases share. Allocations are kept from case to case, since they take long.
class Workspace {
 public:
  using DeviceOpener = std::function<std::unique_ptr<Device>(const DeviceInfo&)>;

  explicit Workspace(Device& device, DeviceOpener open_peer = {});

  /// Provides the scratch, clears the tally and sets the seed.
  void begin_case(std::uint64_t scratch_bytes, std::uint64_t seed);

  /// Makes the scratch this large, or up to a tenth smaller if the driver has no more, and returns its size. Throws
  /// MeasurementError below that. The scratch then stays, since clearing freed memory would slow the next case.
  std::uint64_t take_nearly_all(std::uint64_t wanted_bytes);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] Address base() const { return base_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] kernels::DataPattern random_data() const { return kernels::DataPattern::random(seed_); }

  /// For the timed kernels. It counts from the start of the case.
  [[nodiscard]] TallyReader tally() const { return {device_, tallies_.address()}; }
  /// For the untimed checks.
  [[nodiscard]] TallyReader check_tally() const { return {device_, tallies_.address() + kernels::Tally::bytes}; }
  [[nodiscard]] kernels::Scratch scratch(kernels::DataPattern data) const { return {base_, data, tally().counters()}; }

  /// At least this much memory of a kind. An earlier address of that kind may become invalid.
  Address reserve(Memory memory, std::uint64_t bytes);

  /// Copies a table to device memory outside the scratch, in place of the last one.
  template <class Entry>
  Address put_table(const std::vector<Entry>& entries) {
    return put_table_bytes(std::as_bytes(std::span{entries}));
  }

  /// Tells a trace the bytes that the next launch reads plus those that it writes.
  void next_launch_moves(std::uint64_t bytes) const {
    if (traffic_listener_) traffic_listener_(bytes);
  }
  void on_traffic(std::function<void(std::uint64_t bytes)> listener) { traffic_listener_ = std::move(listener); }

  /// Opens another device for this case's own use.
  [[nodiscard]] std::unique_ptr<Device> open_peer(const DeviceInfo& peer) const { return open_peer_(peer); }

 private:
  Address put_table_bytes(std::span<const std::byte> bytes);
  Address grow(std::optional<Buffer>& buffer, Memory memory, std::uint64_t bytes);

  Device& device_;
  DeviceOpener open_peer_;
  std::function<void(std::uint64_t)> traffic_listener_;
  Buffer tallies_;
  std::optional<Buffer> table_;
  /// One for each kind of Memory.
  std::array<std::optional<Buffer>, 3> reserved_;
  Address base_ = 0;
  std::uint64_t seed_ = 0;
};

}  // namespace scratchmark
