#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scratchmark::stand_in {

/// Holds the settings as to_text() writes them.
inline constexpr const char* settings_variable = "SCRATCHMARK_STAND_IN_HIP";

/// How the stand-in for libamdhip64 behaves.
struct Settings {
  /// One of the keys in poses.hpp for each device.
  std::vector<std::string> devices{"mi300x"};
  bool peers = true;
  /// In place of the pose's, unless zero. Work that visits each unit is slow to simulate on hundreds.
  std::uint32_t compute_units = 0;
  /// Far less than the pose has in all, so that a share of the free memory is quick to fill.
  std::uint64_t free_bytes = std::uint64_t{256} << 20U;
  /// The clock is simulated: work takes the bytes that it really touched over this rate, plus a microsecond.
  double gbps = 1;

  /// The call with this number fails, counting from 1. Zero is none.
  std::uint64_t failing_call = 0;
  /// So does every call after it, as when a GPU is lost.
  bool keeps_failing = false;
  /// Kernels with this in their name never end. Empty is none.
  std::string hung_kernel{};
  /// Kernels with this in their name do nothing. Empty is none.
  std::string dropped_kernel{};
  /// The compute unit with this id gets the last bit of one arithmetic instruction wrong in each launch, and a bit of
  /// each store_shared to the first byte of shared memory.
  std::int64_t wrong_unit = -1;
  /// Arithmetic takes twice as long on this one.
  std::int64_t slow_unit = -1;
  /// Kernels with this in their name take three times as long. Empty is none.
  std::string slow_kernel{};
  /// A copy to another device gets one bit wrong.
  bool has_bad_peer_link = false;
  /// Only the device with this number has the faults from `hung_kernel` on. Negative is every one.
  std::int64_t faulty_device = -1;

  /// A file that gets a line for each call.
  std::string log{};
};

std::string to_text(const Settings& settings);
Settings settings_from(const std::string& text);

}  // namespace scratchmark::stand_in
