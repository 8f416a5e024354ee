#pragma once

#include "benchmarks/core/kernels/fill_check.hpp"

namespace scratchmark {
const KernelFamily& rank_data_kernels();
}

// The floats that ranks exchange. They differ by rank and by element, and their sum is exact in any order.
namespace scratchmark::kernels {

/// Not a number, so no sum gives it.
inline constexpr std::uint32_t rank_data_poison = 0xFFFF'FFFF;

/// Rank r holds the positive whole number step(r) - step(r + 1) + 2^bits, times a sign and a power of two that only
/// depend on the element. The steps cancel, so a sum over any run of ranks takes no longer to compute than one term.
struct RankValues {
  std::uint64_t seed;
  /// Of a step. Twice the number of ranks in a sum, times 2^bits, must not exceed 2^24.
  std::uint64_t bits;

  [[nodiscard]] SCRATCHMARK_KERNEL_CODE std::uint32_t hash(std::uint64_t element, std::uint64_t salt) const {
    std::uint64_t state = seed + (element * 0x9E37'79B9'7F4A'7C15) + (salt * 0xD1B5'4A32'D192'ED03);
    state = (state ^ (state >> 32U)) * 0xD6E8'FEB8'6659'FD93;
    state = (state ^ (state >> 32U)) * 0xD6E8'FEB8'6659'FD93;
    return static_cast<std::uint32_t>(state >> 32U);
  }

  /// The bits of the float that is the sum over `ranks` ranks from `first` on.
  [[nodiscard]] SCRATCHMARK_KERNEL_CODE std::uint32_t sum(std::uint64_t element, std::uint64_t first,
                                                          std::uint64_t ranks) const {
    const std::uint32_t mask = (1U << bits) - 1;
    const std::uint32_t whole = static_cast<std::uint32_t>(ranks << bits) + (hash(element, first + 1) & mask) -
                                (hash(element, first + ranks + 1) & mask);
    // The sign, and an exponent from -32 to 31, make every bit of a float vary.
    constexpr std::uint32_t sign_and_exponent = 0x9F80'0000;
    return __builtin_bit_cast(std::uint32_t, static_cast<float>(whole)) + (hash(element, 0) & sign_and_exponent) -
           (32U << 23U);
  }
};

/// A buffer of equal pieces. Piece p holds the sums over `ranks` ranks from `first_rank` + p on.
struct RankBuffer {
  std::uint64_t pieces;
  std::uint64_t piece_elements;
  /// Each piece starts with this element.
  std::uint64_t first_element;
  std::uint64_t first_rank;
  std::uint64_t ranks;
};

/// The range holds copies of a buffer, `stride` elements apart, with poison between them.
struct RankDataArgs {
  Range range;
  RankValues values;
  RankBuffer buffer;
  std::uint64_t stride;
  Tally tally;

  [[nodiscard]] SCRATCHMARK_KERNEL_CODE std::uint32_t at(std::uint64_t offset) const {
    const std::uint64_t index = (offset - range.offset) / sizeof(float) % stride;
    const std::uint64_t piece = index / buffer.piece_elements;
    if (piece >= buffer.pieces) return rank_data_poison;
    return values.sum(buffer.first_element + index - (piece * buffer.piece_elements), buffer.first_rank + piece,
                      buffer.ranks);
  }
};

template <class Block>
SCRATCHMARK_KERNEL_CODE void fill_rank_data(const RankDataArgs& args, const Block& block) {
  args.range.each_element<sizeof(float)>(block, [&](std::uint64_t offset) SCRATCHMARK_INLINED {
    store<Hint::none>(args.range.base + offset, args.at(offset));
  });
}

template <class Block>
SCRATCHMARK_KERNEL_CODE void check_rank_data(const RankDataArgs& args, const Block& block) {
  MismatchCounter mismatches;
  std::uint64_t checksum = 0;
  args.range.each_element<sizeof(float)>(block, [&](std::uint64_t offset) SCRATCHMARK_INLINED {
    const std::uint32_t expected = args.at(offset);
    mismatches.compare(offset, load<std::uint32_t, Hint::none>(args.range.base + offset), expected);
    checksum += expected;
  });
  mismatches.report(block, args.tally, checksum);
}

}  // namespace scratchmark::kernels
