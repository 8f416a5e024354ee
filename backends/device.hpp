#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "backends/device_info.hpp"
#include "backends/kernel.hpp"
#include "backends/kernels/portable.hpp"

namespace scratchmark {

/// Streams and events are numbered from zero, and exist from their first use.
enum class Stream : std::uint32_t {};
enum class Event : std::uint32_t {};

inline constexpr Stream main_stream{0};

enum class Memory : std::uint8_t {
  device,
  /// Locked host memory on the device's NUMA node. Kernels and the host reach it at the same address.
  pinned,
  /// Ordinary host memory on the device's NUMA node. Only copies and the host may touch it.
  pageable,
};

enum class Direction : std::uint8_t { to_device, to_host, between_devices };

struct Grid {
  std::uint32_t blocks = 1;
  std::uint32_t threads = 1;
};

/// A GPU, or the host behind the same interface. Work on a stream runs in order, and may run after the call returns.
/// One thread at a time may use a device. Every failure throws MeasurementError, which names the call and the cause.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  /// Bytes that may be allocated now.
  virtual std::uint64_t free_memory() = 0;
  /// Aligned to at least 256 bytes.
  virtual Address allocate(Memory memory, std::uint64_t bytes) = 0;
  /// Waits for queued work first. A failure is thrown by the next synchronize().
  virtual void release(Memory memory, Address address, std::uint64_t bytes) noexcept = 0;
  /// Drops the content. Under a first-touch NUMA policy, the pages are then placed again.
  virtual void discard(Address /*address*/, std::uint64_t /*bytes*/) {}
  /// Lets kernels and copies reach another device's memory directly. False if the two have no such path.
  virtual bool reach(const DeviceInfo& peer) = 0;

  /// Host memory must stay as it is until synchronize().
  virtual void copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) = 0;
  /// `arguments` is the kernel's argument struct, and is copied before the call returns.
  virtual void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) = 0;
  /// Lets a vendor's library queue work. `call` gets the vendor's handle of the stream, and this is the calling
  /// thread's device meanwhile. `name` is a constant, for traces. Only for GPUs.
  virtual void call_library(Stream stream, std::string_view name, const std::function<void(void* stream)>& call);

  /// Marks the time at which the stream gets here.
  virtual void record(Stream stream, Event event) = 0;
  /// Blocks the stream until the event's latest record.
  virtual void wait(Stream stream, Event event) = 0;
  /// Waits for every stream.
  virtual void synchronize() = 0;
  /// Both events must have been reached.
  virtual double seconds_between(Event start, Event stop) = 0;

  /// The last call, after every buffer is released. It throws the errors that the destructor would have to ignore: a
  /// device that fails only now may have failed during the measurement.
  virtual void close() {}
};

template <class Args>
void launch(Device& device, Stream stream, const Kernel& kernel, Grid grid, const Args& args) {
  device.launch(stream, kernel, grid, std::as_bytes(std::span{&args, 1}));
}

/// Throws std::logic_error unless the kernel is built for the device, the block is within the kernel's limit, and
/// `arguments` has the size of the kernel's struct.
void require_launchable(const Kernel& kernel, const DeviceInfo& device, Grid grid,
                        std::span<const std::byte> arguments);

/// Copies on the main stream and waits.
void upload(Device& device, Address to, std::span<const std::byte> from);
void download(Device& device, std::span<std::byte> to, Address from);

/// Owns an allocation.
class Buffer {
 public:
  Buffer(Device& device, Memory memory, std::uint64_t bytes)
      : device_{device}, memory_{memory}, bytes_{bytes}, address_{device.allocate(memory, bytes)} {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { device_.release(memory_, address_, bytes_); }

  [[nodiscard]] Address address() const { return address_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_; }

 private:
  Device& device_;
  Memory memory_;
  std::uint64_t bytes_;
  Address address_;
};

}  // namespace scratchmark
