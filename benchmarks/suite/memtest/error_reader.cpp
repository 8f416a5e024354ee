#include "benchmarks/suite/memtest/error_reader.hpp"

#include <algorithm>
#include <bit>

#include "common/units.hpp"

namespace scratchmark::memtest {
namespace {

using kernels::ErrorLog;

/// 1 GiB as in `bandwidth`, and less where that would give under eight segments.
std::uint64_t segment_bytes_for(std::uint64_t tested_bytes) { return std::min(GiB, std::bit_floor(tested_bytes / 8)); }

template <class Entry>
std::vector<Entry> download_list(Device& device, Address address, std::uint64_t count) {
  std::vector<Entry> entries(count);
  download(device, std::as_writable_bytes(std::span{entries}), address);
  return entries;
}

}  // namespace

ErrorReader::ErrorReader(Workspace& workspace, std::uint64_t tested_bytes)
    : device_{&workspace.device()},
      tested_bytes_{tested_bytes},
      segment_bytes_{segment_bytes_for(tested_bytes)},
      segments_{divide_rounding_up(tested_bytes, segment_bytes_)},
      log_{0, static_cast<std::uint64_t>(std::countr_zero(segment_bytes_))} {
  log_.base = workspace.put_table(std::vector<std::byte>(log_.errors_of_segment(segments_)));
}

std::vector<Misreading> ErrorReader::take_listed() const {
  const std::uint64_t listed = std::min<std::uint64_t>(download_word(*device_, log_.listed()), ErrorLog::capacity);
  if (listed == 0) return {};
  static_assert(sizeof(Misreading) == sizeof(Wide));
  std::vector<Misreading> words = download_list<Misreading>(*device_, log_.entry(0), listed);
  const std::uint64_t none = 0;
  upload(*device_, log_.listed(), std::as_bytes(std::span{&none, 1}));
  // The log lies in the same suspect memory, and its offsets are about to be used as addresses.
  for (Misreading& word : words) word.offset = round_down(std::min(word.offset, tested_bytes_ - 1), sizeof word.found);
  std::ranges::sort(words, {}, &Misreading::offset);
  return words;
}

void ErrorReader::read_counts(MemoryTest& findings) const {
  const auto of_bits = download_list<std::uint64_t>(*device_, log_.errors_of_bit(0), ErrorLog::word_bits);
  const auto of_segments = download_list<std::uint64_t>(*device_, log_.errors_of_segment(0), segments_);
  findings.bits.clear();
  for (std::uint64_t bit = 0; bit < of_bits.size(); ++bit) {
    if (of_bits[bit] != 0) findings.bits.push_back({bit, of_bits[bit]});
  }
  findings.errors = 0;
  findings.segments.clear();
  for (std::uint64_t index = 0; index < of_segments.size(); ++index) {
    const std::uint64_t errors = std::min(of_segments[index], ErrorLog::max_errors_of_segment);
    if (errors == 0) continue;
    const std::uint64_t offset = index * segment_bytes_;
    findings.segments.push_back({index, offset, std::min(segment_bytes_, tested_bytes_ - offset), errors});
    findings.errors += errors;
  }
}

}  // namespace scratchmark::memtest
