#include "tests/stand_in/hip/exports.hpp"
#include "tests/stand_in/hip/library_work.hpp"
#include "tests/stand_in/hip/runtime.hpp"

// The calls that act on the current device.
namespace scratchmark::hip {

using stand_in::Gpu;
using stand_in::invalid_value;
using stand_in::require;
using stand_in::Runtime;

namespace {

Error on_current_device(const char* name, const std::function<void(Gpu&)>& call) {
  return Runtime::serve(name, [&](Runtime& runtime) { call(runtime.current()); });
}

/// Freeing waits for every device.
Error release(const char* name, void* memory, bool pinned) {
  return Runtime::serve(name, [&](Runtime& runtime) {
    runtime.drain_all();
    runtime.memory().release(reinterpret_cast<Address>(memory), pinned);
  });
}

}  // namespace

extern "C" {

Error hipDeviceSynchronize() {
  return on_current_device(__func__, [](Gpu& gpu) { gpu.timeline().drain(); });
}

Error hipMemGetInfo(std::size_t* free, std::size_t* total) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    *free = gpu.free_bytes();
    *total = gpu.pose().memory_gib << 30U;
  });
}

Error hipMalloc(void** memory, std::size_t bytes) {
  return on_current_device(__func__, [&](Gpu& gpu) { *memory = reinterpret_cast<void*>(gpu.allocate(bytes)); });
}

Error hipFree(void* memory) { return release(__func__, memory, false); }

Error hipHostMalloc(void** memory, std::size_t bytes, unsigned flags) {
  return Runtime::serve(__func__, [&](Runtime& runtime) {
    // The current device decides the NUMA node.
    runtime.current();
    require(flags == (host_memory_portable | host_memory_mapped), invalid_value, "not mapped for every device");
    *memory = reinterpret_cast<void*>(runtime.memory().allocate(bytes, std::nullopt));
  });
}

Error hipHostFree(void* memory) { return release(__func__, memory, true); }

Error hipMemcpyAsync(void* to, const void* from, std::size_t bytes, CopyKind kind, Stream stream) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    require(kind == CopyKind::from_addresses, invalid_value, "no such kind of copy");
    gpu.copy(stream, to, from, bytes);
  });
}

Error hipStreamCreateWithFlags(Stream* stream, unsigned flags) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    require(flags == stream_non_blocking, invalid_value, "the stream would wait for the default stream");
    *stream = gpu.timeline().create_stream();
  });
}

Error hipStreamDestroy(Stream stream) {
  return on_current_device(__func__, [&](Gpu& gpu) { gpu.timeline().destroy_stream(stream); });
}

Error hipStreamWaitEvent(Stream stream, Event event, unsigned flags) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    require(flags == 0, invalid_value, "the flags must be zero");
    gpu.timeline().wait(stream, event);
  });
}

Error hipEventCreateWithFlags(Event* event, unsigned flags) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    if (stand_in::rocm_major() > 5) {
      require(flags == event_without_system_fence, invalid_value, "the event would flush the caches");
    } else if (flags != 0) {
      throw stand_in::Refusal{invalid_value};
    }
    *event = gpu.timeline().create_event();
  });
}

Error hipEventDestroy(Event event) {
  return on_current_device(__func__, [&](Gpu& gpu) { gpu.timeline().destroy_event(event); });
}

Error hipEventRecord(Event event, Stream stream) {
  return on_current_device(__func__, [&](Gpu& gpu) { gpu.timeline().record(stream, event); });
}

Error hipEventElapsedTime(float* milliseconds, Event start, Event stop) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    *milliseconds = static_cast<float>(gpu.timeline().seconds_between(start, stop) * 1e3);
  });
}

Error hipModuleLoadData(Module* module, const void* image) {
  return on_current_device(__func__, [&](Gpu& gpu) { *module = gpu.load(image); });
}

Error hipModuleUnload(Module module) {
  return on_current_device(__func__, [&](Gpu& gpu) { gpu.unload(module); });
}

Error hipModuleGetFunction(Function* function, Module module, const char* name) {
  return on_current_device(__func__, [&](Gpu& gpu) { *function = gpu.function(module, name); });
}

Error hipModuleLaunchKernel(Function function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                            unsigned threads_y, unsigned threads_z, unsigned shared_bytes, Stream stream,
                            void** arguments, void** packed_arguments) {
  return on_current_device(__func__, [&](Gpu& gpu) {
    require(blocks_y == 1 && blocks_z == 1 && threads_y == 1 && threads_z == 1 && shared_bytes == 0, invalid_value,
            "the kernels know one dimension, and no dynamic shared memory");
    require(packed_arguments == nullptr, invalid_value, "arguments are passed in two ways");
    gpu.launch(stream, function, blocks, threads, arguments);
  });
}

// These two are not HIP's.

[[gnu::visibility("default")]] Error stand_in_current_device(int* place) {
  return on_current_device(__func__, [&](const Gpu& gpu) { *place = gpu.place(); });
}

[[gnu::visibility("default")]] Error stand_in_queue(Stream stream, const stand_in::LibraryWork* work) {
  return Runtime::serve(__func__, [&](Runtime& runtime) {
    Gpu& gpu = runtime.current();
    for (const auto& [address, bytes] : work->buffers) {
      const stand_in::Allocation* const allocation = runtime.memory().around(address);
      require(allocation != nullptr && allocation->device == gpu.place() && allocation->holds(address, bytes),
              invalid_value, "a buffer is not within the device's memory");
    }
    gpu.timeline().queue(stream, work->start);
    gpu.timeline().wait_until(stream, work->can_finish);
    gpu.timeline().queue(stream, work->finish);
  });
}

}  // extern "C"
}  // namespace scratchmark::hip
