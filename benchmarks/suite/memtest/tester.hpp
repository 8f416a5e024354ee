#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "benchmarks/core/workspace.hpp"
#include "benchmarks/suite/memtest/error_reader.hpp"
#include "benchmarks/suite/memtest/schedule.hpp"
#include "common/memory_test.hpp"

namespace scratchmark::memtest {

/// The distinct words that a result lists.
inline constexpr std::size_t max_listed_words = 256;
/// The test ends after the step in which it has counted so many errors.
inline constexpr std::uint64_t max_errors = kernels::ErrorLog::max_errors_of_segment;

/// For `bytes` of a device's memory, and blocks of `threads`.
Geometry geometry_for(const DeviceInfo& device, std::uint64_t bytes, std::uint32_t threads);

/// Runs steps on the workspace's scratch, and collects the errors.
class Tester {
 public:
  /// `pause` waits while the memory must keep its content.
  Tester(Workspace& workspace, const Geometry& geometry, std::uint32_t threads, std::function<void()> pause);

  /// Returns the seconds of the march's ordered launches. Does nothing once the errors have reached their bound.
  double run_pass(std::span<const Step> steps);
  /// Returns the seconds of its launches, without the evictions between them.
  double run_step(const Step& step);

  /// Up to date after each launch, so that it outlasts a failure of the device.
  [[nodiscard]] const MemoryTest& findings() const { return findings_; }
  /// Throws WrongData unless the device has run every launch.
  void require_all_launches() const;

 private:
  void launch_on(const Kernel& kernel, const kernels::Slice& slice, const kernels::TestPattern& pattern);
  void evict(const Launch& next);
  void record(const Step& step, const Launch& failed, std::span<const Misreading> misreadings);

  Workspace& workspace_;
  Geometry geometry_;
  std::uint32_t threads_;
  std::function<void()> pause_;
  ErrorReader errors_;
  MemoryTest findings_;
  std::uint64_t launches_ = 0;
};

}  // namespace scratchmark::memtest
