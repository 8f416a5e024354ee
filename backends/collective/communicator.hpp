#pragma once

#include <cstdint>
#include <span>

#include "backends/collective/nccl_library.hpp"
#include "backends/device.hpp"

namespace scratchmark {

/// One rank's connection to the others. Operations are on floats, out of place, and queued on the main stream of the
/// device, which is the communicator's or a wrapper of it. Every failure throws MeasurementError.
class Communicator {
 public:
  /// Returns when all ranks have called it.
  Communicator(const nccl::CollectiveLibrary& library, Device& device, const nccl::UniqueId& id, std::uint32_t rank,
               std::uint32_t ranks);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  /// Unless it is closed, it aborts what is queued.
  ~Communicator();

  /// `count` is in elements. All but all_reduce take that of one rank's share.
  void all_reduce(Device& device, Address to, Address from, std::uint64_t count);
  void all_gather(Device& device, Address to, Address from, std::uint64_t count);
  void reduce_scatter(Device& device, Address to, Address from, std::uint64_t count);
  void all_to_all(Device& device, Address to, Address from, std::uint64_t count);
  /// Sends to the peer and receives from it, at once.
  void send_receive(Device& device, Address to, Address from, std::uint64_t count, std::uint32_t peer);

  /// Holds the stream until those of all ranks, or that of one peer, get here.
  void queue_barrier();
  void queue_barrier_with(std::uint32_t peer);

  /// Reduces a few numbers of the host over all ranks, and waits for that.
  void reduce(std::span<double> values, nccl::Reduction reduction);
  /// Gives the peer a number of the host, and waits for the peer's.
  double swap_with(std::uint32_t peer, double value);

  void close();

 private:
  void exchange(Device& device, Address to, Address from, std::uint64_t count, nccl::DataType type,
                std::uint32_t first_peer, std::uint32_t peers);
  void read_control(std::span<double> values);
  void reduce_control(std::size_t count, nccl::Reduction reduction);

  const nccl::CollectiveLibrary& library_;
  Device& device_;
  std::uint32_t ranks_;
  /// For barriers and the host's numbers: the input in the first half, and the output in the second.
  Buffer control_;
  nccl::Comm handle_ = nullptr;
};

}  // namespace scratchmark
