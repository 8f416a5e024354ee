#pragma once

#include "benchmarks/core/workspace.hpp"
#include "benchmarks/suite/compute/vector_operands.hpp"

namespace scratchmark {

/// Goes round and round the scratch with the kernel of churn.hpp, and checks what it reports.
class ChurnLoad {
 public:
  /// Throws Unsupported if `bytes` hold no tile.
  ChurnLoad(const DeviceInfo& device, std::uint64_t bytes);

  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] std::uint64_t tiles() const { return tiles_; }

  void prepare(Workspace& workspace);
  /// Goes on from where the last call ended.
  void queue(Workspace& workspace, Stream stream, std::uint64_t tiles);
  /// Throws WrongData, which names the step and the compute unit, unless all was done and right.
  void verify(Workspace& workspace) const;

 private:
  Kernel kernel_;
  std::uint64_t tiles_;
  std::uint64_t max_blocks_;
  ChainOperands chain_;
  std::uint64_t next_tile_ = 0;
  /// What the tiles from `next_tile_` on hold. Those before it hold the complement.
  kernels::Content content_{};
  std::uint64_t launches_ = 0;
};

}  // namespace scratchmark
