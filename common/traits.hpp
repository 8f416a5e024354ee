#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// The traits that describe a case. The tools use these instead of the name of its benchmark.
namespace scratchmark {

enum class Measures : std::uint8_t {
  /// None of the following. It gets verdicts, tables and charts, but no special handling.
  other,
  /// The bandwidth of the whole device to its main memory.
  memory_bandwidth,
  /// The bandwidth of the whole device on a working set that may fit in a cache.
  cache_bandwidth,
  latency,
  /// Latency while other compute units draw the bandwidth given in the secondary metric "load_gbps".
  loaded_latency,
  /// A copy over PCIe, or whatever else links the device to its host.
  host_link,
  peer_link,
  /// A device-to-device memcpy within one device, through the runtime.
  local_copy,
  launch_overhead,
  /// Each compute unit alone.
  compute_units,
  /// A scope of the timer, in a user's program.
  scope,
  /// The rate of one kind of arithmetic on the whole device, with operands that stay on the chip.
  arithmetic,
  /// The rate of arithmetic on operands from main memory, at the operations per byte that its curve's axis gives.
  roofline,
  /// The rate of the arithmetic in a load on all of the device's units at once, which the power limit decides.
  burn,
  /// A search for wrong bits in memory. Its rate shows how hard the test worked, and is never judged.
  memory_test,
};

/// As a result file spells them.
inline constexpr auto measures_names = std::to_array<std::string_view>(
    {"other", "memory-bandwidth", "cache-bandwidth", "latency", "loaded-latency", "host-link", "peer-link",
     "local-copy", "launch-overhead", "compute-units", "scope", "arithmetic", "roofline", "burn", "memory-test"});

/// What limits the value, and so how much it varies between healthy runs. docs/verdicts.md gives the ranges.
enum class Scatter : std::uint8_t {
  /// The samples of one run show all of the noise.
  steady,
  on_chip,
  link,
  /// The time of calls into the runtime.
  runtime_calls,
  /// The clock that the power limit allows, which depends on the chip and its temperature.
  power_limit,
};

inline constexpr auto scatter_names =
    std::to_array<std::string_view>({"steady", "on-chip", "link", "runtime-calls", "power-limit"});

struct Traits {
  Measures measures = Measures::other;
  /// For memory bandwidth, the one of read, write, copy and triad that has the same mix of loads and stores, and whose
  /// expected value applies. For a copy, its direction. For arithmetic and a roofline, the engine and the precision, as
  /// in "matrix-bf16". May be empty.
  std::string operation{};
  /// It accesses memory in address order, so its value hardly depends on the working-set size.
  bool linear = false;
  /// The title under which a report shows it first. Empty for most cases.
  std::string headline{};
  /// The numeric axis along which it and related cases form a curve. May be empty.
  std::string curve{};
  /// Its curve deliberately sweeps across the cache sizes, so the flag "cached" is expected.
  bool spans_caches = false;
  Scatter scatter = Scatter::on_chip;

  [[nodiscard]] bool is_link() const { return measures == Measures::host_link || measures == Measures::peer_link; }
  [[nodiscard]] bool is_copy() const { return is_link() || measures == Measures::local_copy; }

  bool operator==(const Traits&) const = default;
};

}  // namespace scratchmark
