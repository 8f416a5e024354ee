#include "tests/support/simulated_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "backends/kernels/host_block.hpp"

namespace scratchmark::test {
namespace {

using Kind = MemoryFault::Kind;
using memtest::line_bytes;

constexpr std::uint64_t word_bytes = sizeof(std::uint64_t);

}  // namespace

std::string to_string(const MemoryFault& fault) {
  return fmt::format("kind {}, victim {}.{} value {}, aggressor {}.{} trigger {}", static_cast<int>(fault.kind),
                     fault.victim.offset, fault.victim.bit, fault.value, fault.aggressor.offset, fault.aggressor.bit,
                     fault.trigger);
}

/// Takes the place of kernels::DeviceMemory.
struct SimulatedMemory::Port {
  SimulatedMemory* memory;
  bool compares;

  [[nodiscard]] Wide read(Address address) const {
    const std::uint64_t offset = address - memory->base_;
    const CachedLine& line = memory->line_at(offset);
    if (compares && line.loaded_in_launch != memory->launches_) ++memory->cached_reads_;
    const std::size_t word = offset % line_bytes / word_bytes;
    return {line.words.at(word), line.words.at(word + 1)};
  }

  void write(Address address, Wide element) const {
    const std::uint64_t offset = address - memory->base_;
    CachedLine& line = memory->line_at(offset);
    const std::size_t word = offset % line_bytes / word_bytes;
    line.words.at(word) = element.low;
    line.words.at(word + 1) = element.high;
    line.is_dirty = true;
  }
};

// NOLINTNEXTLINE(bugprone-random-generator-seed): reset seeds it
SimulatedMemory::SimulatedMemory(std::unique_ptr<Device> inner, std::uint64_t bytes)
    : ForwardingDevice{std::move(inner)}, words_(bytes / word_bytes) {}

void SimulatedMemory::reset(std::vector<MemoryFault> faults, BlockOrder order, std::uint64_t seed) {
  faults_ = std::move(faults);
  order_ = order;
  random_.seed(seed);
  std::ranges::generate(words_, std::ref(random_));
  cache_ = {};
  cached_reads_ = 0;
  apply_static_faults();
}

void SimulatedMemory::pause() {
  for (const MemoryFault& fault : faults_) {
    if (fault.kind == Kind::retention) set(fault.victim, fault.value);
  }
}

void SimulatedMemory::launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) {
  if (kernel.family != &march_kernels()) {
    ForwardingDevice::launch(stream, kernel, grid, arguments);
    return;
  }
  kernels::MarchArgs args{};
  std::memcpy(&args, arguments.data(), sizeof args);
  base_ = args.base;
  ++launches_;
  is_inverting_ = kernel.name == "march_invert";
  const bool fills = kernel.name == "march_fill";
  const bool checks = kernel.name == "march_check";

  std::vector<std::uint32_t> blocks(grid.blocks);
  std::iota(blocks.begin(), blocks.end(), 0U);
  if (order_ == BlockOrder::descending) std::ranges::reverse(blocks);
  if (order_ == BlockOrder::shuffled) std::ranges::shuffle(blocks, random_);
  const Port port{this, is_inverting_ || checks};
  for (const std::uint32_t index : blocks) {
    const kernels::HostBlock block{index, grid.threads, 0};
    if (is_inverting_) {
      kernels::march_invert(args, block, port);
    } else if (fills) {
      kernels::march_fill(args, block, port);
    } else if (checks) {
      kernels::march_check(args, block, port);
    } else {
      kernels::march_evict(args, block, port);
    }
  }
  is_inverting_ = false;
}

void SimulatedMemory::copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) {
  const std::uint64_t offset = from - base_;
  if (direction != Direction::to_host || offset >= words_.size() * word_bytes) {
    ForwardingDevice::copy(stream, direction, to, from, bytes);
    return;
  }
  if (bytes != word_bytes || offset % word_bytes != 0) throw std::logic_error("only one word can be copied");
  std::memcpy(kernels::pointer_to<std::byte>(to), &line_at(offset).words.at(offset % line_bytes / word_bytes), bytes);
}

SimulatedMemory::CachedLine& SimulatedMemory::line_at(std::uint64_t offset) {
  const std::uint64_t number = offset / line_bytes;
  auto& ways = cache_.at(number % cache_.size());
  auto* line = std::ranges::find(ways, number, &CachedLine::number);
  if (line == ways.end()) {
    line = std::ranges::min_element(ways, {}, &CachedLine::last_use);
    if (line->is_dirty) write_back(*line);
    *line = {.number = number, .loaded_in_launch = launches_};
    fetch(*line);
  }
  line->last_use = ++uses_;
  return *line;
}

void SimulatedMemory::fetch(CachedLine& line) {
  const std::uint64_t first = line.number * line_bytes;
  for (std::size_t word = 0; word < line_words; ++word) line.words.at(word) = word_at(first + (word * word_bytes));
  for (const MemoryFault& fault : faults_) {
    if (fault.kind == Kind::dead_tail && first >= fault.victim.offset) line.words = {};
  }
  const auto misread = std::ranges::find_if(faults_, [&](const MemoryFault& fault) {
    return is_inverting_ && fault.kind == Kind::misread && fault.victim.offset / line_bytes == line.number;
  });
  if (misread == faults_.end()) return;
  line.words.at((misread->victim.offset - first) / word_bytes) ^= std::uint64_t{1} << misread->victim.bit;
  faults_.erase(misread);
}

void SimulatedMemory::write_back(const CachedLine& line) {
  std::vector<std::pair<bool, bool>> before;
  before.reserve(faults_.size());
  for (const MemoryFault& fault : faults_) before.emplace_back(get(fault.victim), get(fault.aggressor));
  const std::uint64_t first = line.number * line_bytes;
  for (std::size_t word = 0; word < line_words; ++word) word_at(first + (word * word_bytes)) = line.words.at(word);

  for (std::size_t index = 0; index < faults_.size(); ++index) {
    const MemoryFault& fault = faults_[index];
    const auto [victim_before, aggressor_before] = before[index];
    const bool triggered = aggressor_before != fault.trigger && get(fault.aggressor) == fault.trigger;
    if (fault.kind == Kind::transition && victim_before == fault.value) set(fault.victim, fault.value);
    if (fault.kind == Kind::inversion_coupling && triggered) set(fault.victim, !get(fault.victim));
    if (fault.kind == Kind::idempotent_coupling && triggered) set(fault.victim, fault.value);
    if (fault.kind == Kind::double_write && fault.aggressor.offset / line_bytes == line.number) {
      word_at(fault.victim.offset) = word_at(fault.aggressor.offset);
    }
  }
  apply_static_faults();
}

std::uint64_t& SimulatedMemory::word_at(std::uint64_t offset) {
  for (const MemoryFault& fault : faults_) {
    if (fault.kind == Kind::alias && fault.aggressor.offset == offset)
      return words_.at(fault.victim.offset / word_bytes);
  }
  return words_.at(offset / word_bytes);
}

bool SimulatedMemory::get(const MemoryCell& cell) const {
  return ((words_.at(cell.offset / word_bytes) >> cell.bit) & 1U) != 0;
}

void SimulatedMemory::set(const MemoryCell& cell, bool value) {
  if (get(cell) != value) words_.at(cell.offset / word_bytes) ^= std::uint64_t{1} << cell.bit;
}

void SimulatedMemory::apply_static_faults() {
  for (const MemoryFault& fault : faults_) {
    const bool is_held = fault.kind == Kind::state_coupling && get(fault.aggressor) == fault.trigger;
    if (fault.kind == Kind::stuck || is_held) set(fault.victim, fault.value);
  }
}

}  // namespace scratchmark::test
