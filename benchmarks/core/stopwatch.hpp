#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "backends/device.hpp"

// Timing by the device's events. The timed work waits behind a short kernel while the host queues it, so that the
// host's delays stay out.
namespace scratchmark {

/// Delays the stream's later work by about this long. It does nothing on the host.
void hold(Device& device, Stream stream, std::uint64_t microseconds);

/// The work of one pass.
struct Pass {
  /// Queues it on the streams numbered below `streams`.
  std::function<void()> queue;
  /// About how many calls that makes.
  std::uint64_t calls = 1;
  std::uint32_t streams = 1;
};

/// The seconds from an event that all streams wait for to one that waits for all streams. The streams also synchronise
/// between passes, since one that ran ahead would find its data still in the cache.
double time_window(Device& device, std::uint64_t passes, const Pass& pass);

/// Goes `passes` times through the parts on the main stream, and returns each part's total seconds.
std::vector<double> time_parts(Device& device, std::size_t parts, std::uint64_t passes,
                               const std::function<void(std::size_t part)>& queue);

}  // namespace scratchmark
