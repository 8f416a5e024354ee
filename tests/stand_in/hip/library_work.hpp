#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "backends/hip/hip_api.hpp"
#include "backends/kernels/portable.hpp"

namespace scratchmark::stand_in {

/// Work that the stand-in for another library puts on a stream, in place of a kernel that waits for other devices.
struct LibraryWork {
  /// Addresses and sizes, which must lie in the current device's memory.
  std::vector<std::pair<Address, std::uint64_t>> buffers;
  /// These two give the seconds that they took.
  std::function<double()> start;
  std::function<double()> finish;
  std::function<bool()> can_finish;
};

/// Exported as stand_in_queue and stand_in_current_device.
using QueueLibraryWork = hip::Error(hip::Stream, const LibraryWork*);
using GetCurrentDevice = hip::Error(int* place);

}  // namespace scratchmark::stand_in
