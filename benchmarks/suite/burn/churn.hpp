#pragma once

#include "backends/kernels/multiply_add.hpp"
#include "benchmarks/suite/burn/churn_args.hpp"

// The part of a burn that runs beside the matrix kernel. Each element comes from main memory, passes through shared
// memory, starts a chain of vector multiply-adds, and goes back inverted. It is checked after each step.
namespace scratchmark::kernels {

struct ChurnTile {
  Wide elements[churn_tile_elements];
};

/// Zero if the chain gives its known answer.
template <Precision precision>
SCRATCHMARK_KERNEL_CODE std::uint64_t chain_error(const ChurnArgs& args, std::uint64_t word, std::uint32_t chain) {
  const std::uint64_t start = (word & args.kept_bits) | args.sum_bits;
  std::uint64_t sum = start;
  constexpr Multipliers multipliers = multipliers_of<precision>;
  SCRATCHMARK_UNROLL
  for (const std::uint64_t multiplier : multipliers.words)
    sum = multiply_add<precision>(args.factor, multiplier, sum, chain);
  return sum ^ (start + args.gain);
}

template <Precision precision, class Block>
SCRATCHMARK_KERNEL_CODE void churn(const ChurnArgs& args, const Block& block) {
  constexpr std::uint64_t row_bytes = sizeof(Wide) * churn_threads;
  const Scratch& scratch = args.scratch;
  block.each_thread([&](auto thread) SCRATCHMARK_INLINED {
    const std::uint64_t first = args.offset + (block.index() * churn_tile_bytes) + (thread * sizeof(Wide));
    Wide found[churn_unroll];
    SCRATCHMARK_UNROLL
    for (std::uint32_t row = 0; row < churn_unroll; ++row)
      found[row] = load<Wide, Hint::none>(scratch.base + first + (row * row_bytes));

    SCRATCHMARK_UNROLL
    for (std::uint32_t row = 0; row < churn_unroll; ++row) {
      const std::uint64_t offset = first + (row * row_bytes);
      const auto require = [&](ChurnFault::Step step, std::uint64_t error) SCRATCHMARK_INLINED {
        if (error != 0) scratch.tally.report_wrong(ChurnFault::at(step, offset, block.compute_unit()).word);
      };
      const auto pattern = element_from<Wide>(scratch.data.state(offset));
      const Wide expected{pattern.low ^ args.inversion, pattern.high ^ args.inversion};
      require(ChurnFault::Step::main_memory, difference(found[row], expected));
      store<Hint::none>(scratch.base + offset, Wide{~expected.low, ~expected.high});
      // The host has no shared memory, and its vector units have the arithmetic kernel.
#ifndef SCRATCHMARK_HOST_KERNELS
      const std::uint32_t slot = shared_address(block.template shared<ChurnTile>()) +
                                 static_cast<std::uint32_t>((row * row_bytes) + (thread * sizeof(Wide)));
      store_shared(slot, found[row]);
      const auto staged = load_shared<Wide>(slot);
      require(ChurnFault::Step::shared_memory, difference(staged, found[row]));
      require(ChurnFault::Step::vector_arithmetic,
              chain_error<precision>(args, staged.low, 0) | chain_error<precision>(args, staged.high, 1));
#endif
    }
  });
  scratch.tally.count_launch(block);
}

}  // namespace scratchmark::kernels
