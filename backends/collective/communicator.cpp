#include "backends/collective/communicator.hpp"

#include <utility>

namespace scratchmark {
namespace {

constexpr std::uint64_t control_half = 256;
constexpr nccl::DataType floats = nccl::DataType::float32;

void* as_pointer(Address address) { return reinterpret_cast<void*>(address); }

}  // namespace

Communicator::Communicator(const nccl::CollectiveLibrary& library, Device& device, const nccl::UniqueId& id,
                           std::uint32_t rank, std::uint32_t ranks)
    : library_{library}, device_{device}, ranks_{ranks}, control_{device, Memory::device, 2 * control_half} {
  // The library takes the calling thread's device, which call_library selects.
  device_.call_library(main_stream, "ncclCommInitRank", [&](nccl::NativeStream /*stream*/) {
    library_.check(library_.ncclCommInitRank(&handle_, static_cast<int>(ranks), id, static_cast<int>(rank)),
                   "ncclCommInitRank");
  });
}

Communicator::~Communicator() {
  if (handle_ != nullptr) library_.ncclCommAbort(handle_);
}

void Communicator::close() {
  device_.synchronize();
  library_.check(library_.ncclCommDestroy(std::exchange(handle_, nullptr)), "ncclCommDestroy");
}

void Communicator::all_reduce(Device& device, Address to, Address from, std::uint64_t count) {
  device.call_library(main_stream, "ncclAllReduce", [&](nccl::NativeStream stream) {
    library_.check(
        library_.ncclAllReduce(as_pointer(from), as_pointer(to), count, floats, nccl::Reduction::sum, handle_, stream),
        "ncclAllReduce");
  });
}

void Communicator::all_gather(Device& device, Address to, Address from, std::uint64_t count) {
  device.call_library(main_stream, "ncclAllGather", [&](nccl::NativeStream stream) {
    library_.check(library_.ncclAllGather(as_pointer(from), as_pointer(to), count, floats, handle_, stream),
                   "ncclAllGather");
  });
}

void Communicator::reduce_scatter(Device& device, Address to, Address from, std::uint64_t count) {
  device.call_library(main_stream, "ncclReduceScatter", [&](nccl::NativeStream stream) {
    library_.check(library_.ncclReduceScatter(as_pointer(from), as_pointer(to), count, floats, nccl::Reduction::sum,
                                              handle_, stream),
                   "ncclReduceScatter");
  });
}

/// The two libraries spell their own all-to-all differently, and NCCL has had one only since 2.28.
void Communicator::all_to_all(Device& device, Address to, Address from, std::uint64_t count) {
  exchange(device, to, from, count, floats, 0, ranks_);
}

void Communicator::send_receive(Device& device, Address to, Address from, std::uint64_t count, std::uint32_t peer) {
  exchange(device, to, from, count, floats, peer, 1);
}

void Communicator::exchange(Device& device, Address to, Address from, std::uint64_t count, nccl::DataType type,
                            std::uint32_t first_peer, std::uint32_t peers) {
  device.call_library(main_stream, "ncclSend, ncclRecv", [&](nccl::NativeStream stream) {
    library_.check(library_.ncclGroupStart(), "ncclGroupStart");
    nccl::Error error = nccl::Error::success;
    for (std::uint32_t index = 0; index < peers && error == nccl::Error::success; ++index) {
      const std::uint64_t offset = index * count * (type == floats ? sizeof(float) : sizeof(double));
      const auto peer = static_cast<int>(first_peer + index);
      error = library_.ncclSend(as_pointer(from + offset), count, type, peer, handle_, stream);
      if (error == nccl::Error::success)
        error = library_.ncclRecv(as_pointer(to + offset), count, type, peer, handle_, stream);
    }
    // A group that stayed open would swallow the abort.
    const nccl::Error at_end = library_.ncclGroupEnd();
    library_.check(error, "ncclSend or ncclRecv");
    library_.check(at_end, "ncclGroupEnd");
  });
}

void Communicator::reduce_control(std::size_t count, nccl::Reduction reduction) {
  device_.call_library(main_stream, "ncclAllReduce", [&](nccl::NativeStream stream) {
    library_.check(library_.ncclAllReduce(as_pointer(control_.address()), as_pointer(control_.address() + control_half),
                                          count, nccl::DataType::float64, reduction, handle_, stream),
                   "ncclAllReduce");
  });
}

void Communicator::queue_barrier() { reduce_control(1, nccl::Reduction::max); }

void Communicator::queue_barrier_with(std::uint32_t peer) {
  exchange(device_, control_.address() + control_half, control_.address(), 1, nccl::DataType::float64, peer, 1);
}

void Communicator::reduce(std::span<double> values, nccl::Reduction reduction) {
  upload(device_, control_.address(), std::as_bytes(values));
  reduce_control(values.size(), reduction);
  read_control(values);
}

double Communicator::swap_with(std::uint32_t peer, double value) {
  upload(device_, control_.address(), std::as_bytes(std::span{&value, 1}));
  queue_barrier_with(peer);
  read_control({&value, 1});
  return value;
}

void Communicator::read_control(std::span<double> values) {
  // A copy to pageable memory would wait inside the runtime, where it can hold up the threads of other ranks.
  device_.synchronize();
  download(device_, std::as_writable_bytes(values), control_.address() + control_half);
}

}  // namespace scratchmark
