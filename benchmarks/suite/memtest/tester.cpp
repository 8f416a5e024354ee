#include "benchmarks/suite/memtest/tester.hpp"

#include <algorithm>
#include <utility>

#include "benchmarks/core/scratch_request.hpp"
#include "common/units.hpp"

namespace scratchmark::memtest {
namespace {

std::uint64_t tile_bytes(std::uint32_t threads) {
  return std::uint64_t{threads} * kernels::march_unroll * sizeof(Wide);
}

Kernel kernel_for(Action action) {
  if (action == Action::fill) return march_kernels().kernel("march_fill");
  return march_kernels().kernel(action == Action::check ? "march_check" : "march_invert");
}

std::uint64_t expected_word(const kernels::TestPattern& pattern, std::uint64_t offset) {
  const Wide element = pattern.at(round_down(offset, sizeof(Wide)));
  return offset % sizeof(Wide) == 0 ? element.low : element.high;
}

}  // namespace

Geometry geometry_for(const DeviceInfo& device, std::uint64_t bytes, std::uint32_t threads) {
  // For a device that does not tell the size of its cache.
  constexpr std::uint64_t assumed_reach = 256 * MiB;
  const std::uint64_t reach = cache_reach(device) == 0 ? assumed_reach : cache_reach(device);
  return {.bytes = bytes,
          .eviction_bytes = round_up(reach, line_bytes),
          .max_launch_bytes = round_down(device.block_limit(threads) * tile_bytes(threads), line_bytes)};
}

Tester::Tester(Workspace& workspace, const Geometry& geometry, std::uint32_t threads, std::function<void()> pause)
    : workspace_{workspace},
      geometry_{geometry},
      threads_{threads},
      pause_{std::move(pause)},
      errors_{workspace, geometry.bytes} {}

double Tester::run_pass(std::span<const Step> steps) {
  if (findings_.stopped_early) return 0;
  ++findings_.passes;
  // It stays set if the device fails on the way.
  findings_.stopped_early = true;
  double marching_seconds = 0;
  for (const Step& step : steps) {
    if (findings_.errors >= max_errors) return marching_seconds;
    const double seconds = run_step(step);
    if (step.split_bit) marching_seconds += seconds;
  }
  findings_.stopped_early = findings_.errors >= max_errors;
  return marching_seconds;
}

double Tester::run_step(const Step& step) {
  constexpr Event start{0};
  constexpr Event stop{1};
  Device& device = workspace_.device();
  double seconds = 0;
  bool pauses = step.after_pause;
  for (const Launch& part : launches_of(step, geometry_)) {
    if (step.action != Action::fill) evict(part);
    if (std::exchange(pauses, false)) {
      device.synchronize();
      pause_();
    }
    // The eviction keeps the device busy while the host queues these.
    device.record(main_stream, start);
    workspace_.next_launch_moves(part.slice.bytes() * (step.action == Action::invert ? 2 : 1));
    launch_on(kernel_for(step.action), part.slice, step.pattern);
    device.record(main_stream, stop);
    const std::vector<Misreading> misreadings = errors_.take_listed();
    seconds += device.seconds_between(start, stop);
    if (misreadings.empty()) continue;
    record(step, part, misreadings);
    // The tiles with wrong words were not written.
    if (step.action == Action::invert) launch_on(kernel_for(Action::fill), part.slice, step.pattern.complement());
  }
  return seconds;
}

void Tester::require_all_launches() const { require_work(workspace_.tally().read().work, launches_, "launches"); }

void Tester::launch_on(const Kernel& kernel, const kernels::Slice& slice, const kernels::TestPattern& pattern) {
  const Grid grid{static_cast<std::uint32_t>(divide_rounding_up(slice.bytes(), tile_bytes(threads_))), threads_};
  launch(workspace_.device(), main_stream, kernel, grid,
         kernels::MarchArgs{workspace_.base(), slice, pattern, errors_.log(), workspace_.tally().counters()});
  ++launches_;
}

void Tester::evict(const Launch& next) {
  workspace_.next_launch_moves(next.eviction.bytes());
  launch_on(march_kernels().kernel("march_evict"), next.eviction, {});
}

void Tester::record(const Step& step, const Launch& failed, std::span<const Misreading> misreadings) {
  std::vector<WrongWord>& words = findings_.words;
  const auto place_of = [&](std::uint64_t offset) {
    return std::ranges::lower_bound(words, offset, {}, &WrongWord::offset);
  };
  std::vector<std::uint64_t> new_offsets;
  for (const auto& [offset, found] : misreadings) {
    const auto place = place_of(offset);
    if (place != words.end() && place->offset == offset) {
      ++place->errors;
    } else if (words.size() < max_listed_words) {
      words.insert(place, {.offset = offset,
                           .expected = expected_word(step.pattern, offset),
                           .found = found,
                           .test = std::string{step.test},
                           .pass = findings_.passes,
                           .errors = 1});
      new_offsets.push_back(offset);
    }
  }
  errors_.read_counts(findings_);
  if (!new_offsets.empty()) evict(failed);
  for (const std::uint64_t offset : new_offsets) {
    place_of(offset)->second_reading = download_word(workspace_.device(), workspace_.base() + offset);
  }
}

}  // namespace scratchmark::memtest
