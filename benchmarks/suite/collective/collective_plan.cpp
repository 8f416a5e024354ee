#include "benchmarks/suite/collective/collective_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "benchmarks/core/workload.hpp"

namespace scratchmark {
namespace {

/// Operations are timed back to back until the slots are full. This many outweigh the ranks' uneven start.
constexpr std::uint64_t max_slots = 128;
constexpr std::uint64_t slot_budget = 1 * GiB;

bool is_shared_out(CollectiveTest test) { return test != CollectiveTest::all_reduce && test != CollectiveTest::pairs; }

}  // namespace

std::uint64_t bytes_of(const kernels::RankBuffer& buffer) {
  return buffer.pieces * buffer.piece_elements * sizeof(float);
}

std::uint64_t CollectivePlan::bytes() const { return std::max(bytes_of(input()), bytes_of(output())); }

double CollectivePlan::bus_factor() const {
  if (test == CollectiveTest::pairs) return 1;
  return (test == CollectiveTest::all_reduce ? 2.0 : 1.0) * (ranks - 1) / ranks;
}

kernels::RankValues CollectivePlan::values(std::uint64_t seed) const {
  constexpr std::uint64_t exact_bits = 24;
  return {seed, exact_bits - 1 - static_cast<std::uint64_t>(std::bit_width(output().ranks - 1))};
}

kernels::RankBuffer CollectivePlan::input() const {
  const bool has_a_share_for_each = test == CollectiveTest::reduce_scatter || test == CollectiveTest::all_to_all;
  return {1, has_a_share_for_each ? count * ranks : count, 0, rank, 1};
}

kernels::RankBuffer CollectivePlan::output(std::uint32_t peer) const {
  switch (test) {
    case CollectiveTest::all_reduce: return {1, count, 0, 0, ranks};
    case CollectiveTest::all_gather: return {ranks, count, 0, 0, 1};
    case CollectiveTest::reduce_scatter: return {1, count, rank * count, 0, ranks};
    case CollectiveTest::all_to_all: return {ranks, count, rank * count, 0, 1};
    case CollectiveTest::pairs: break;
  }
  return {1, count, 0, peer, 1};
}

CollectivePlan plan_collective(CollectiveTest test, std::uint64_t size, std::uint32_t rank, std::uint32_t ranks) {
  // nccl-tests keeps each rank's share aligned like this.
  constexpr std::uint64_t share_alignment = 16;
  const std::uint64_t bytes = is_shared_out(test) ? round_down(size / ranks, share_alignment) : size;
  if (bytes < sizeof(float)) {
    throw Unsupported(
        fmt::format("needs a size of at least {} for {} ranks", format_size(share_alignment * ranks), ranks));
  }
  // The slots depend on nothing that may differ between ranks, such as their free memory.
  return {test, rank, ranks, bytes / sizeof(float), std::clamp<std::uint64_t>(slot_budget / size, 1, max_slots)};
}

}  // namespace scratchmark
