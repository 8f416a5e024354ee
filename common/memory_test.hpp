#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a memory test found. docs/memtest.md describes the test, and docs/results.md the stored fields.
namespace scratchmark {

/// A 64-bit word that was read wrong. The figures are those of its first wrong reading.
struct WrongWord {
  /// From the start of the tested memory. It is virtual, and says nothing about the physical address.
  std::uint64_t offset = 0;
  std::uint64_t expected = 0;
  std::uint64_t found = 0;
  /// Read from memory again, before anything was written to the word. Nullopt if the device failed first.
  std::optional<std::uint64_t> second_reading{};
  /// The part of the test, such as "march" or "retention".
  std::string test{};
  /// Counted from 1.
  std::uint64_t pass = 0;
  /// How often the word was logged.
  std::uint64_t errors = 0;

  bool operator==(const WrongWord&) const = default;
};

struct BitErrors {
  /// In a 64-bit word. Zero is the least significant.
  std::uint64_t bit = 0;
  std::uint64_t errors = 0;

  bool operator==(const BitErrors&) const = default;
};

struct SegmentErrors {
  std::uint64_t index = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t errors = 0;

  bool operator==(const SegmentErrors&) const = default;
};

/// An error is one wrong reading of one word. The lists leave out whatever had none.
struct MemoryTest {
  /// Times that the whole test was started.
  std::uint64_t passes = 0;
  std::uint64_t errors = 0;
  /// The test ended before its last step, so the counts are lower bounds.
  bool stopped_early = false;
  /// How far the driver's counters of memory errors rose during the test. Nullopt where there are none.
  std::optional<std::uint64_t> ecc_corrected{};
  std::optional<std::uint64_t> ecc_uncorrected{};
  /// In order of offset. Bounded, so it may not account for every error.
  std::vector<WrongWord> words{};
  std::vector<BitErrors> bits{};
  std::vector<SegmentErrors> segments{};

  bool operator==(const MemoryTest&) const = default;
};

}  // namespace scratchmark
