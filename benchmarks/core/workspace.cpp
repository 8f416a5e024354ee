#include "benchmarks/core/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/core/scratch_request.hpp"
#include "common/error.hpp"
#include "common/units.hpp"

namespace scratchmark {

Workspace::Workspace(Device& device, DeviceOpener open_peer)
    : device_{device},
      open_peer_{std::move(open_peer)},
      tallies_{device, Memory::device, std::uint64_t{2} * kernels::Tally::bytes} {}

void Workspace::begin_case(std::uint64_t scratch_bytes, std::uint64_t seed) {
  base_ = reserve(Memory::device, scratch_bytes);
  seed_ = seed;
  device_.discard(base_, scratch_bytes);
  tally().clear();
}

std::uint64_t Workspace::take_nearly_all(std::uint64_t wanted_bytes) {
  const std::optional<Buffer>& scratch = reserved_.at(static_cast<std::size_t>(Memory::device));
  // Asked while the old scratch is held, since a driver may be slow to count released memory as free.
  const std::uint64_t available = device_.free_memory() + (scratch ? scratch->size() : 0);
  // Earlier cases' kernels and tables have used some of the headroom. Later ones still need the rest.
  const std::uint64_t most = round_down(available - (headroom(available) / 2), huge_page);
  const std::uint64_t least = std::min(wanted_bytes, round_up(wanted_bytes - (wanted_bytes / 10), huge_page));
  std::string refusal = format_rounded_size(available) + " is free now";
  std::uint64_t bytes = std::min(wanted_bytes, most);
  for (std::uint64_t step = huge_page; bytes >= least; step *= 2) {
    try {
      base_ = reserve(Memory::device, bytes);
      return bytes;
    } catch (const MeasurementError& error) {
      refusal = error.what();
    }
    if (bytes == least) break;
    bytes = std::max(least, bytes - std::min(bytes, step));
  }
  throw MeasurementError(fmt::format("cannot take {} on {}, nor nine tenths of it: {}",
                                     format_rounded_size(wanted_bytes), device_.info().id(), refusal));
}

Address Workspace::reserve(Memory memory, std::uint64_t bytes) {
  return grow(reserved_.at(static_cast<std::size_t>(memory)), memory, bytes);
}

Address Workspace::put_table_bytes(std::span<const std::byte> bytes) {
  const Address address = grow(table_, Memory::device, bytes.size());
  upload(device_, address, bytes);
  return address;
}

Address Workspace::grow(std::optional<Buffer>& buffer, Memory memory, std::uint64_t bytes) {
  // Smaller allocations get small pages, and would show TLB misses.
  // emplace releases the old buffer first, so the two never need room together.
  if (!buffer || buffer->size() < bytes) return buffer.emplace(device_, memory, std::max(bytes, huge_page)).address();
  return buffer->address();
}

}  // namespace scratchmark
