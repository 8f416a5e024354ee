#include "benchmarks/core/stopwatch.hpp"

#include <algorithm>

#include "benchmarks/core/kernels/core_kernels.hpp"

namespace scratchmark {
namespace {

/// Drivers block after about a thousand queued calls, so no more can wait behind one hold kernel.
constexpr std::uint64_t max_held_calls = 512;

void hold_for_calls(Device& device, std::uint64_t calls) {
  constexpr std::uint64_t microseconds_per_call = 5;
  hold(device, main_stream, 100 + (microseconds_per_call * std::min(calls, max_held_calls)));
}

}  // namespace

void hold(Device& device, Stream stream, std::uint64_t microseconds) {
  if (device.info().is_host()) return;
  static const Kernel kernel = core_kernels().kernel("hold");
  launch(device, stream, kernel, {}, kernels::HoldArgs{microseconds});
}

double time_window(Device& device, std::uint64_t passes, const Pass& pass) {
  constexpr Event start{0};
  constexpr Event stop{1};
  hold_for_calls(device, passes * (pass.calls + (std::uint64_t{3} * (pass.streams - 1))));
  device.record(main_stream, start);
  for (std::uint64_t done = 0; done < passes; ++done) {
    for (std::uint32_t stream = 1; stream < pass.streams; ++stream)
      device.wait(Stream{stream}, done == 0 ? start : stop);
    pass.queue();
    for (std::uint32_t stream = 1; stream < pass.streams; ++stream) {
      const Event finished{stream + 1};
      device.record(Stream{stream}, finished);
      device.wait(main_stream, finished);
    }
    if (pass.streams > 1 || done + 1 == passes) device.record(main_stream, stop);
  }
  device.synchronize();
  return device.seconds_between(start, stop);
}

std::vector<double> time_parts(Device& device, std::size_t parts, std::uint64_t passes,
                               const std::function<void(std::size_t part)>& queue) {
  if (parts == 1) return {time_window(device, passes, {[&] { queue(0); }})};
  // One event ends a part and starts the next. Batches bound the number of events.
  std::vector<double> seconds(parts);
  const std::uint64_t steps = parts * passes;
  for (std::uint64_t first = 0; first < steps; first += max_held_calls / 2) {
    const auto count = static_cast<std::uint32_t>(std::min(max_held_calls / 2, steps - first));
    hold_for_calls(device, std::uint64_t{2} * count);
    device.record(main_stream, Event{0});
    for (std::uint32_t step = 0; step < count; ++step) {
      queue((first + step) % parts);
      device.record(main_stream, Event{step + 1});
    }
    device.synchronize();
    for (std::uint32_t step = 0; step < count; ++step) {
      seconds[(first + step) % parts] += device.seconds_between(Event{step}, Event{step + 1});
    }
  }
  return seconds;
}

}  // namespace scratchmark
