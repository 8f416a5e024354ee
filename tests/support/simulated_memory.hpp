#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "backends/forwarding_device.hpp"
#include "benchmarks/suite/memtest/schedule.hpp"

// Faulty memory behind a write-back cache, on which the memory test's own kernels run.
namespace scratchmark::test {

struct MemoryCell {
  /// Of its 64-bit word.
  std::uint64_t offset = 0;
  std::uint32_t bit = 0;
};

struct MemoryFault {
  enum class Kind : std::uint8_t {
    /// The victim is always `value`.
    stuck,
    /// The victim cannot leave `value`.
    transition,
    /// The aggressor's address selects the victim's word, in place of its own.
    alias,
    /// A write to the aggressor's word also goes to the victim's.
    double_write,
    /// The aggressor's change to `trigger` inverts the victim.
    inversion_coupling,
    /// The aggressor's change to `trigger` sets the victim to `value`.
    idempotent_coupling,
    /// The victim is set to `value` for as long as the aggressor is `trigger`.
    state_coupling,
    /// The victim becomes `value` during a pause.
    retention,
    /// The victim is right in memory, and arrives inverted at the first inverting launch that reads it.
    misread,
    /// Every line from the victim's on reads as zero.
    dead_tail,
  };

  Kind kind = Kind::stuck;
  MemoryCell victim{};
  bool value = false;
  MemoryCell aggressor{};
  bool trigger = false;
};

std::string to_string(const MemoryFault& fault);

enum class BlockOrder : std::uint8_t { ascending, descending, shuffled };

/// The memory test's launches, and copies from its scratch, go to the simulation. All else goes to the inner device.
class SimulatedMemory final : public ForwardingDevice {
 public:
  /// Two sets of two lines, indexed by the lowest bit of the line's number, with the least recently used replaced.
  static constexpr std::uint64_t cache_bytes = 4 * memtest::line_bytes;

  SimulatedMemory(std::unique_ptr<Device> inner, std::uint64_t bytes);

  /// Starts again, with random content and an empty cache.
  void reset(std::vector<MemoryFault> faults, BlockOrder order, std::uint64_t seed);
  void pause();

  /// The compared reads of lines that were in the cache before their launch.
  [[nodiscard]] std::uint64_t cached_reads() const { return cached_reads_; }

  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override;
  void copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) override;

 private:
  static constexpr std::size_t line_words = memtest::line_bytes / sizeof(std::uint64_t);
  static constexpr std::uint64_t no_line = ~std::uint64_t{0};

  struct CachedLine {
    std::uint64_t number = no_line;
    std::uint64_t loaded_in_launch = 0;
    std::uint64_t last_use = 0;
    bool is_dirty = false;
    std::array<std::uint64_t, line_words> words{};
  };
  struct Port;

  CachedLine& line_at(std::uint64_t offset);
  void fetch(CachedLine& line);
  void write_back(const CachedLine& line);
  [[nodiscard]] std::uint64_t& word_at(std::uint64_t offset);
  [[nodiscard]] bool get(const MemoryCell& cell) const;
  void set(const MemoryCell& cell, bool value);
  void apply_static_faults();

  std::vector<std::uint64_t> words_;
  std::array<std::array<CachedLine, 2>, 2> cache_{};
  std::vector<MemoryFault> faults_;
  BlockOrder order_ = BlockOrder::ascending;
  std::mt19937_64 random_;
  Address base_ = 0;
  std::uint64_t launches_ = 0;
  std::uint64_t uses_ = 0;
  std::uint64_t cached_reads_ = 0;
  bool is_inverting_ = false;
};

}  // namespace scratchmark::test
