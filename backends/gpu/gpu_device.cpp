#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "backends/gpu/gpu_runtime.hpp"
#include "backends/host/host_memory.hpp"

namespace scratchmark {
namespace {

void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

class GpuDevice final : public Device {
 public:
  GpuDevice(DeviceInfo info, std::unique_ptr<GpuRuntime> runtime)
      : info_{std::move(info)}, runtime_{std::move(runtime)} {}
  GpuDevice(const GpuDevice&) = delete;
  GpuDevice& operator=(const GpuDevice&) = delete;

  ~GpuDevice() override {
    try {
      close();
    } catch (...) {  // NOLINT(bugprone-empty-catch): an owner that wants to know calls close() itself
    }
  }

  void close() override {
    if (std::exchange(closed_, true)) return;
    runtime().synchronize();
    for (GpuRuntime::Handle event : events_) runtime().destroy_event(event);
    for (GpuRuntime::Handle stream : streams_) runtime().destroy_stream(stream);
    runtime().unload();
    if (failed_release_) std::rethrow_exception(failed_release_);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  std::uint64_t free_memory() override {
    const std::uint64_t bytes = runtime().free_memory();
    return info_.integrated ? std::min(bytes, available_host_memory()) : bytes;
  }

  Address allocate(Memory memory, std::uint64_t bytes) override {
    if (memory == Memory::device) return reinterpret_cast<Address>(runtime().allocate(bytes));
    require_host_memory(bytes);
    const PreferredNumaNode near_the_device{info_.numa_node};
    if (memory == Memory::pinned) return reinterpret_cast<Address>(runtime().allocate_pinned(bytes));
    return map_touched_pages(bytes);
  }

  void release(Memory memory, Address address, std::uint64_t bytes) noexcept override {
    try {
      runtime().synchronize();
      if (memory == Memory::device) runtime().release(pointer_to(address));
      if (memory == Memory::pinned) runtime().release_pinned(pointer_to(address));
      if (memory == Memory::pageable) unmap_pages(address, bytes);
    } catch (...) {
      failed_release_ = std::current_exception();
    }
  }

  bool reach(const DeviceInfo& peer) override {
    return peer.backend == info_.backend && runtime().enable_peer(peer.ordinal);
  }

  void copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) override {
    runtime().copy(handle(stream), direction, pointer_to(to), pointer_to(from), bytes);
  }

  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
    require_launchable(kernel, info_, grid, arguments);
    runtime().launch(handle(stream), kernel, grid, arguments);
  }

  void call_library(Stream stream, std::string_view /*name*/, const std::function<void(void*)>& call) override {
    static_cast<void>(runtime());
    call(handle(stream));
  }

  void record(Stream stream, Event event) override { runtime().record(handle(stream), handle(event)); }
  void wait(Stream stream, Event event) override { runtime().wait(handle(stream), handle(event)); }

  void synchronize() override {
    if (failed_release_) std::rethrow_exception(std::exchange(failed_release_, nullptr));
    runtime().synchronize();
  }

  double seconds_between(Event start, Event stop) override {
    return static_cast<double>(runtime().milliseconds_between(handle(start), handle(stop))) / 1e3;
  }

 private:
  static std::uint64_t next_serial() {
    static std::atomic<std::uint64_t> last{0};
    return ++last;
  }

  /// The vendors keep a current device per thread. Setting it for every call would add to the cost of a launch.
  GpuRuntime& runtime() {
    thread_local std::uint64_t selected = 0;
    if (selected != serial_) {
      selected = 0;
      runtime_->select();
      selected = serial_;
    }
    return *runtime_;
  }

  GpuRuntime::Handle handle(Stream stream) {
    const auto index = static_cast<std::size_t>(stream);
    while (streams_.size() <= index) streams_.push_back(runtime().create_stream());
    return streams_[index];
  }

  GpuRuntime::Handle handle(Event event) {
    const auto index = static_cast<std::size_t>(event);
    while (events_.size() <= index) events_.push_back(runtime().create_event());
    return events_[index];
  }

  DeviceInfo info_;
  std::unique_ptr<GpuRuntime> runtime_;
  std::uint64_t serial_ = next_serial();
  std::vector<GpuRuntime::Handle> streams_;
  std::vector<GpuRuntime::Handle> events_;
  std::exception_ptr failed_release_;
  bool closed_ = false;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(DeviceInfo info, std::unique_ptr<GpuRuntime> runtime) {
  return std::make_unique<GpuDevice>(std::move(info), std::move(runtime));
}

}  // namespace scratchmark
