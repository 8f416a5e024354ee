#pragma once

#include <cstdint>
#include <string_view>

#include "backends/device_info.hpp"
#include "common/units.hpp"

namespace scratchmark {

/// Drivers hand out device memory in pages of this size.
inline constexpr std::uint64_t huge_page = 2 * MiB;

/// The value of --scratch.
struct ScratchRequest {
  enum class Kind : std::uint8_t {
    /// 90% of free memory on a discrete GPU. Elsewhere the same as `fixed`, as far as memory allows.
    automatic,
    /// Two standard arrays, whatever is free.
    fixed,
    share,
    bytes,
  };

  Kind kind = Kind::automatic;
  double share = 0;
  std::uint64_t bytes = 0;

  /// The user has named a limit, which no case may pass.
  [[nodiscard]] bool is_explicit() const { return kind == Kind::share || kind == Kind::bytes; }
};

/// "auto", "fixed", "90%" or a size. Throws UsageError.
ScratchRequest parse_scratch(std::string_view text);

/// Throws MeasurementError if that much is not free.
std::uint64_t resolve_scratch(const ScratchRequest& request, const DeviceInfo& device, std::uint64_t free_bytes);

/// The size of an array in a fixed workload. It depends on the model alone, so that runs can be compared:
/// 4 GiB on a GPU with room for three, and just beyond the reach of the caches where the memory is the host's.
std::uint64_t standard_array_bytes(const DeviceInfo& device);

/// The most that is used by default: 90% of a discrete GPU's free memory, and half of the host's.
std::uint64_t safely_usable(const DeviceInfo& device, std::uint64_t free_bytes);

/// What a memory test leaves free, for the kernels and tables that are loaded later. Under 1%.
std::uint64_t headroom(std::uint64_t free_bytes);

/// The most that a memory test uses by default: all but the headroom, unless a display or the host needs the memory
/// too.
std::uint64_t nearly_all_usable(const DeviceInfo& device, std::uint64_t free_bytes);

/// A working set up to this size may be served in part by the caches.
inline std::uint64_t cache_reach(const DeviceInfo& device) { return 4 * device.last_level_cache_bytes; }

}  // namespace scratchmark
