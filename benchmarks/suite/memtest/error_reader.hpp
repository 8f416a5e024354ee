#pragma once

#include <cstdint>
#include <vector>

#include "benchmarks/core/workspace.hpp"
#include "benchmarks/suite/memtest/march.hpp"
#include "common/memory_test.hpp"

namespace scratchmark::memtest {

struct Misreading {
  std::uint64_t offset = 0;
  std::uint64_t found = 0;
};

/// The host's side of a kernels::ErrorLog.
class ErrorReader {
 public:
  /// Puts an empty log in the workspace's table.
  ErrorReader(Workspace& workspace, std::uint64_t tested_bytes);

  [[nodiscard]] kernels::ErrorLog log() const { return log_; }

  /// Waits for the device. Gives the words that were listed since the last call, in order of offset.
  [[nodiscard]] std::vector<Misreading> take_listed() const;

  /// Sets the counts: in all, by bit and by segment.
  void read_counts(MemoryTest& findings) const;

 private:
  Device* device_;
  std::uint64_t tested_bytes_;
  std::uint64_t segment_bytes_;
  std::uint64_t segments_;
  kernels::ErrorLog log_{};
};

}  // namespace scratchmark::memtest
