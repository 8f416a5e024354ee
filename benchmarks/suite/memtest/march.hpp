#pragma once

#include "backends/kernels/data_pattern.hpp"
#include "backends/kernels/tally.hpp"

namespace scratchmark {
const KernelFamily& march_kernels();
}

namespace scratchmark::kernels {

/// The largest block, and the one that is used.
inline constexpr std::uint32_t march_threads = 256;
/// The 16-byte elements that a thread has in flight.
inline constexpr std::uint32_t march_unroll = 2;

/// What belongs at each offset: the exclusive or of four terms, of which a test uses one or two.
struct TestPattern {
  DataPattern random{0, 0};
  /// The bits of an element's offset that go into both of its words.
  std::uint64_t address_mask = 0;
  /// An element is inverted if its offset has this bit, which must be one of the lower 32.
  std::uint64_t stripe_bit = 0;
  /// For an element's first and second word.
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  [[nodiscard]] TestPattern complement() const { return {random, address_mask, stripe_bit, ~low, ~high}; }

  [[nodiscard]] SCRATCHMARK_KERNEL_CODE Wide at(std::uint64_t offset) const {
    const Wide noise = element_from<Wide>(random.state(offset));
    const std::uint64_t stripe = static_cast<std::uint32_t>(offset & stripe_bit) != 0 ? ~std::uint64_t{0} : 0;
    const std::uint64_t common = (offset & address_mask) ^ stripe;
    return {noise.low ^ common ^ low, noise.high ^ common ^ high};
  }
};

/// The bytes of one launch: a range, or those of a range in whose offsets one bit has a given value. A position counts
/// only such bytes, so that the launch's blocks take dense tiles.
struct Slice {
  std::uint64_t first_position = 0;
  std::uint64_t end_position = 0;
  /// The bit that splits and all above it. Zero for a whole range.
  std::uint64_t upper_bits = 0;
  /// That bit as it is in the offsets.
  std::uint64_t set_bit = 0;

  [[nodiscard]] std::uint64_t bytes() const { return end_position - first_position; }

  /// Adding the upper bits to themselves moves them up by one, which makes room for the bit.
  [[nodiscard]] SCRATCHMARK_KERNEL_CODE std::uint64_t offset_at(std::uint64_t position) const {
    return position + (position & upper_bits) + set_bit;
  }
};

/// Where kernels report wrong words, in device memory outside the tested range. It starts as zeros.
struct ErrorLog {
  static constexpr std::uint32_t word_bits = 64;
  /// The words that one launch can list.
  static constexpr std::uint32_t capacity = 256;
  /// A segment's further errors are ignored, since atomic operations for each word of a dead memory would take minutes.
  static constexpr std::uint64_t max_errors_of_segment = 100'000;

  Address base;
  /// A segment is 2^segment_bits bytes.
  std::uint64_t segment_bits;

  /// The wrong words since the host last cleared it, counted or not. It stops rising soon after the capacity.
  [[nodiscard]] SCRATCHMARK_KERNEL_CODE Address listed() const { return base; }
  /// A word's offset and what was found there.
  [[nodiscard]] SCRATCHMARK_KERNEL_CODE Address entry(std::uint64_t index) const {
    return base + ((index + 1) * sizeof(Wide));
  }
  [[nodiscard]] SCRATCHMARK_KERNEL_CODE Address errors_of_bit(std::uint64_t bit) const {
    return entry(capacity) + (bit * 8);
  }
  /// May overshoot its limit.
  [[nodiscard]] SCRATCHMARK_KERNEL_CODE Address errors_of_segment(std::uint64_t segment) const {
    return errors_of_bit(word_bits) + (segment * 8);
  }

  SCRATCHMARK_KERNEL_CODE void compare(std::uint64_t offset, std::uint64_t found, std::uint64_t expected) const {
    if (found == expected) return;
    if (const std::uint64_t index = take_ticket(listed(), capacity); index < capacity) {
      store<Hint::none>(entry(index), Wide{offset, found});
    }
    if (take_ticket(errors_of_segment(offset >> segment_bits), max_errors_of_segment) >= max_errors_of_segment) return;
    SCRATCHMARK_KEEP_ROLLED
    for (std::uint32_t bit = 0; bit < word_bits; ++bit) {
      if ((((found ^ expected) >> bit) & 1U) != 0) atomic_add(errors_of_bit(bit), 1);
    }
  }

  /// Raises a counter and returns its earlier value, unless it has reached the limit. Reading is far cheaper.
  static SCRATCHMARK_KERNEL_CODE std::uint64_t take_ticket(Address counter, std::uint64_t limit) {
    return atomic_read(counter) >= limit ? limit : atomic_fetch_add(counter, 1);
  }
};

struct MarchArgs {
  Address base;
  Slice slice;
  /// What a fill writes, and what the others expect to read.
  TestPattern pattern;
  ErrorLog log;
  /// Counts the launches.
  Tally tally;
};

/// How the kernels reach the tested memory. The proof of coverage puts a simulated memory in its place.
struct DeviceMemory {
  [[nodiscard]] static SCRATCHMARK_KERNEL_CODE Wide read(Address address) { return load<Wide, Hint::none>(address); }
  static SCRATCHMARK_KERNEL_CODE void write(Address address, Wide element) { store<Hint::none>(address, element); }
};

/// Where one of a thread's elements is.
struct MarchPlace {
  std::uint64_t offset;
  /// False beyond the end of the slice.
  bool exists;
};

/// A block takes one tile, in address order.
template <class Block>
SCRATCHMARK_KERNEL_CODE MarchPlace place_of(const Slice& slice, const Block& block, std::uint64_t thread,
                                            std::uint32_t row) {
  const std::uint32_t row_bytes = block.threads() * std::uint32_t{sizeof(Wide)};
  const std::uint32_t tile_bytes = row_bytes * march_unroll;
  const std::uint32_t row_start = row * row_bytes;
  const std::uint64_t tile_start = std::uint64_t{block.index()} * tile_bytes;
  const std::uint64_t position = slice.first_position + tile_start + (thread * sizeof(Wide)) + row_start;
  return {slice.offset_at(position), position < slice.end_position};
}

/// Calls `visit(row, offset)` for each of a thread's elements.
template <class Block, class Visit>
SCRATCHMARK_KERNEL_CODE void each_row(const Slice& slice, const Block& block, std::uint64_t thread, Visit visit) {
  SCRATCHMARK_UNROLL
  for (std::uint32_t row = 0; row < march_unroll; ++row) {
    if (const MarchPlace place = place_of(slice, block, thread, row); place.exists) visit(row, place.offset);
  }
}

/// What a block has read.
struct MarchTile {
  Wide found[march_unroll][march_threads];
  std::uint32_t has_wrong_word;
};

/// The loops stay rolled, since this rare path would otherwise take the registers of half the threads on a GPU.
template <class Block>
SCRATCHMARK_KERNEL_CODE void log_wrong_words(const MarchArgs& args, const Block& block, std::uint64_t thread,
                                             const MarchTile& tile) {
  SCRATCHMARK_KEEP_ROLLED
  for (std::uint32_t word = 0; word < 2 * march_unroll; ++word) {
    const MarchPlace place = place_of(args.slice, block, thread, word / 2);
    if (!place.exists) return;
    const Wide expected = args.pattern.at(place.offset);
    const Wide& found = tile.found[word / 2][thread];
    const bool is_low = word % 2 == 0;
    args.log.compare(place.offset + (is_low ? 0 : 8), is_low ? found.low : found.high,
                     is_low ? expected.low : expected.high);
  }
}

template <class Block, class Memory>
SCRATCHMARK_KERNEL_CODE void check_tile(const MarchArgs& args, const Block& block, Memory& memory, MarchTile& tile) {
  block.each_thread([&](auto thread) SCRATCHMARK_INLINED {
    // A load beyond the slice is redirected, since nvcc may wait for one conditional load before it issues the next.
    Wide found[march_unroll];
    SCRATCHMARK_UNROLL
    for (std::uint32_t row = 0; row < march_unroll; ++row) {
      const MarchPlace place = place_of(args.slice, block, thread, row);
      found[row] = memory.read(args.base + (place.exists ? place.offset : place_of(args.slice, block, 0, 0).offset));
    }
    // Without a branch, so that a GPU computes the pattern while it waits for the loads.
    std::uint64_t wrong_bits = 0;
    SCRATCHMARK_UNROLL
    for (std::uint32_t row = 0; row < march_unroll; ++row) {
      const MarchPlace place = place_of(args.slice, block, thread, row);
      const std::uint64_t differing = difference(found[row], args.pattern.at(place.offset));
      wrong_bits |= place.exists ? differing : 0;
      tile.found[row][thread] = {found[row].low, found[row].high};
    }
    if (wrong_bits == 0) return;
    tile.has_wrong_word = 1;
    log_wrong_words(args, block, thread, tile);
  });
}

template <class Block, class Memory = DeviceMemory>
SCRATCHMARK_KERNEL_CODE void march_fill(const MarchArgs& args, const Block& block, Memory memory = {}) {
  block.each_thread([&](auto thread) SCRATCHMARK_INLINED {
    each_row(args.slice, block, thread, [&](std::uint32_t /*row*/, std::uint64_t offset) SCRATCHMARK_INLINED {
      memory.write(args.base + offset, args.pattern.at(offset));
    });
  });
  args.tally.count_launch(block);
}

template <class Block, class Memory = DeviceMemory>
SCRATCHMARK_KERNEL_CODE void march_check(const MarchArgs& args, const Block& block, Memory memory = {}) {
  check_tile(args, block, memory, block.template shared<MarchTile>());
  args.tally.count_launch(block);
}

/// Checks the tile and writes its complement. A tile with a wrong word stays as it is, so that the host can read that
/// word from memory again: a store to its neighbour would write the cache's copy of it back.
template <class Block, class Memory = DeviceMemory>
SCRATCHMARK_KERNEL_CODE void march_invert(const MarchArgs& args, const Block& block, Memory memory = {}) {
  auto& tile = block.template shared<MarchTile>();
  if (block.is_leader()) tile.has_wrong_word = 0;
  block.barrier();
  check_tile(args, block, memory, tile);
  block.barrier();
  if (tile.has_wrong_word == 0) {
    block.each_thread([&](auto thread) SCRATCHMARK_INLINED {
      each_row(args.slice, block, thread, [&](std::uint32_t row, std::uint64_t offset) SCRATCHMARK_INLINED {
        const Wide& found = tile.found[row][thread];
        memory.write(args.base + offset, {~found.low, ~found.high});
      });
    });
  }
  args.tally.count_launch(block);
}

/// Reads the slice only to push everything else out of the caches.
template <class Block, class Memory = DeviceMemory>
SCRATCHMARK_KERNEL_CODE void march_evict(const MarchArgs& args, const Block& block, Memory memory = {}) {
  block.each_thread([&](auto thread) SCRATCHMARK_INLINED {
    std::uint64_t sum = 0;
    each_row(args.slice, block, thread, [&](std::uint32_t /*row*/, std::uint64_t offset) SCRATCHMARK_INLINED {
      sum += checksum_of(memory.read(args.base + offset));
    });
    // An unlikely use, of which nobody takes notice, keeps the compiler from dropping the loads.
    if (sum == 0x5EED'0DD5'EED0'0DD5) atomic_add(args.tally.checksum(0), 1);
  });
  args.tally.count_launch(block);
}

}  // namespace scratchmark::kernels
