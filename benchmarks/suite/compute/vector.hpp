#pragma once

#include "benchmarks/suite/compute/multipliers.hpp"
#include "benchmarks/suite/compute/unit_log.hpp"

namespace scratchmark {
const KernelFamily& vector_kernels();
const KernelFamily& vector_packed_kernels();
const KernelFamily& vector_bfloat_kernels();
}  // namespace scratchmark

// A chain of multiply-adds whose sum stays between two powers of two. Each step then adds the product rounded to one
// fixed grid, whatever the sum is. So the host knows the answer from the operands alone, with full random mantissas,
// and an error in any step is still there at the end.
namespace scratchmark::kernels {

/// What one thread multiplies the Multipliers with, and adds the products to.
struct ThreadOperands {
  std::uint64_t factor;
  std::uint64_t start;
  /// What a pass adds to the bits of the sum.
  std::uint64_t gain;
};

/// A thread's 64-bit multiply-adds in a pass. Their 8 KiB of code fit the smallest instruction caches.
inline constexpr std::uint32_t vector_steps_per_pass = 256;
/// They are spread over so many independent sums.
inline constexpr std::uint32_t vector_chains = 2;

struct VectorArgs {
  UnitLog log;
  /// A ThreadOperands for each thread of a block.
  Address operands;
  std::uint64_t passes;
  std::uint64_t zero = 0;
};

SCRATCHMARK_KERNEL_CODE ThreadOperands operands_of_thread(Address operands, std::uint64_t thread) {
  // Loaded as halves, which leaves nvcc free to put a factor and its sums in different register banks.
  const auto word = [&](std::uint64_t offset) SCRATCHMARK_INLINED {
    const Address low = operands + (thread * sizeof(ThreadOperands)) + offset;
    return load<std::uint32_t, Hint::none>(low) | (std::uint64_t{load<std::uint32_t, Hint::none>(low + 4)} << 32U);
  };
  return {word(offsetof(ThreadOperands, factor)), word(offsetof(ThreadOperands, start)),
          word(offsetof(ThreadOperands, gain))};
}

template <Precision precision, class Block>
SCRATCHMARK_KERNEL_CODE void vector_arithmetic(const VectorArgs& args, const Block& block) {
  if (!args.log.enter(block)) return;
  block.each_thread([&](auto thread) SCRATCHMARK_INLINED {
    Multipliers multipliers = multipliers_of<precision>;
    // No instruction holds a 64-bit constant, and nvcc would load them anew in every pass, which costs 6%. So they are
    // made to depend on a zero that it cannot know.
    if constexpr (precision == Precision::fp64) {
      for (std::uint64_t& word : multipliers.words) word ^= args.zero;
    }
    const ThreadOperands own = operands_of_thread(args.operands, thread);
    std::uint64_t sums[vector_chains];
    for (std::uint64_t& sum : sums) sum = own.start;
    const auto passes = static_cast<std::uint32_t>(args.passes);
    std::uint32_t total = 0;
    SCRATCHMARK_KEEP_ROLLED
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
      SCRATCHMARK_UNROLL
      for (std::uint32_t step = 0; step < vector_steps_per_pass; ++step) {
        // Each chain starts at another multiplier, so that the operands change with every instruction.
        const std::uint32_t chain = step % vector_chains;
        const std::uint32_t index =
            ((step / vector_chains) + (chain * Multipliers::count / vector_chains)) % Multipliers::count;
        sums[chain] = multiply_add<precision>(own.factor, multipliers.words[index], sums[chain], chain);
      }
      // The total counts the passes, and the sums go back to their start with any error that they hold.
      total += static_cast<std::uint32_t>(sums[0]);
      for (std::uint64_t& sum : sums) sum -= own.gain;
    }
    bool right = total == passes * static_cast<std::uint32_t>(own.start + own.gain);
    for (const std::uint64_t sum : sums) right &= sum == own.start;
    if (!right) args.log.report_wrong(block);
  });
  args.log.leave(block, args.passes);
}

}  // namespace scratchmark::kernels
