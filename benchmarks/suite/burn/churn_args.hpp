#pragma once

#include "benchmarks/core/kernels/compute_units.hpp"
#include "benchmarks/core/kernels/scratch.hpp"
#include "benchmarks/suite/compute/multipliers.hpp"

namespace scratchmark {
struct KernelFamily;
const KernelFamily& churn_kernels();
}  // namespace scratchmark

namespace scratchmark::kernels {

inline constexpr std::uint32_t churn_threads = 256;
/// Two blocks then have the registers that Hopper's matrix kernel leaves free.
inline constexpr std::uint32_t churn_unroll = 2;
inline constexpr std::uint32_t churn_tile_elements = churn_threads * churn_unroll;
inline constexpr std::uint64_t churn_tile_bytes = churn_tile_elements * sizeof(Wide);
/// Of the chain on each 64-bit word, which holds two FP32 numbers.
inline constexpr std::uint32_t churn_steps = Multipliers::count;

/// Where a wrong value was seen, as one word whose minimum the tally keeps.
struct ChurnFault {
  /// An earlier step comes first, since its error spreads to the later ones.
  enum class Step : std::uint8_t { main_memory, shared_memory, vector_arithmetic };

  std::uint64_t word;

  static SCRATCHMARK_KERNEL_CODE ChurnFault at(Step step, std::uint64_t offset, std::uint32_t unit) {
    return {(static_cast<std::uint64_t>(step) << step_shift) + (offset * max_compute_unit_ids) +
            (unit % max_compute_unit_ids)};
  }
  [[nodiscard]] Step step() const { return static_cast<Step>(word >> step_shift); }
  [[nodiscard]] std::uint64_t offset() const { return word % (std::uint64_t{1} << step_shift) / max_compute_unit_ids; }
  [[nodiscard]] std::uint64_t unit() const { return word % max_compute_unit_ids; }

  static constexpr std::uint32_t step_shift = 60;
};

struct ChurnArgs {
  Scratch scratch;
  /// Of the block with index 0. Each block takes one tile.
  std::uint64_t offset;
  /// All ones where the memory holds the complement of the pattern, and else zero.
  std::uint64_t inversion;
  /// A chain starts with `sum_bits` and the `kept_bits` of its word, and adds `gain`.
  std::uint64_t kept_bits;
  std::uint64_t sum_bits;
  std::uint64_t factor;
  std::uint64_t gain;
};

}  // namespace scratchmark::kernels
