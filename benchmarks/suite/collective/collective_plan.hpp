#pragma once

#include <cstdint>

#include "benchmarks/suite/collective/rank_data.hpp"

namespace scratchmark {

/// In the order of the axis.
enum class CollectiveTest : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, pairs };

/// One rank's part in a case. Sizes and bandwidths follow
/// https://github.com/NVIDIA/nccl-tests/blob/master/doc/PERFORMANCE.md
struct CollectivePlan {
  CollectiveTest test = CollectiveTest::all_reduce;
  std::uint32_t rank = 0;
  std::uint32_t ranks = 1;
  /// The elements that the library is given as its count.
  std::uint64_t count = 0;
  /// The outputs that the scratch holds. Each operation writes one of its own, so that all can be verified.
  std::uint64_t slots = 1;

  /// Of the larger of input and output, which the algorithm bandwidth counts.
  [[nodiscard]] std::uint64_t bytes() const;
  /// The bus bandwidth over the algorithm bandwidth.
  [[nodiscard]] double bus_factor() const;

  [[nodiscard]] kernels::RankValues values(std::uint64_t seed) const;
  [[nodiscard]] kernels::RankBuffer input() const;
  /// Only that of `pairs` depends on the peer.
  [[nodiscard]] kernels::RankBuffer output(std::uint32_t peer = 0) const;
};

std::uint64_t bytes_of(const kernels::RankBuffer& buffer);

/// Throws Unsupported if the size leaves a rank nothing.
CollectivePlan plan_collective(CollectiveTest test, std::uint64_t size, std::uint32_t rank, std::uint32_t ranks);

}  // namespace scratchmark
