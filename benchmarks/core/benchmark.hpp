#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/device_info.hpp"
#include "backends/kernel.hpp"
#include "benchmarks/core/scratch_request.hpp"
#include "benchmarks/core/tuning_table.hpp"
#include "benchmarks/core/workload.hpp"
#include "common/axis.hpp"

namespace scratchmark {

struct Benchmark;
class LocalRank;

/// Values for an axis as a user writes them.
struct AxisSetting {
  std::string axis;
  std::string values;
};

/// A benchmark with one value for each of its axes.
struct Case {
  const Benchmark* benchmark = nullptr;
  Fields axes;

  /// "bandwidth/test:read/mode:sequential/...", without the axes that are "auto".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Traits traits() const;
  [[nodiscard]] bool makes_sense_on(const DeviceInfo& device) const;
  [[nodiscard]] std::string word(std::string_view axis) const { return axes.get(axis).to_string(); }
  /// Nothing if the axis holds a word, or the case does not have it.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view axis) const { return axes.get(axis).count(); }
  /// For an axis that the case has and that takes only numbers.
  [[nodiscard]] std::uint64_t count(std::string_view axis) const;
  /// The word's index among its axis's words, for an enumeration declared in the same order.
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view axis) const {
    return static_cast<Enum>(word_index(axis));
  }

 private:
  [[nodiscard]] std::size_t word_index(std::string_view axis) const;
};

/// What a case is planned for.
struct Target {
  DeviceInfo device;
  /// When the device was opened.
  std::uint64_t free_bytes = 0;
  ScratchRequest scratch{};
  TuningTable tuning{};
  /// Every device of the same backend, this one included.
  std::vector<DeviceInfo> siblings{};
  /// The device's part in collectives. Set in a run that has a benchmark which spans ranks.
  std::shared_ptr<LocalRank> rank{};

  /// The scratch that cases may use. Throws MeasurementError if it is more than is free.
  [[nodiscard]] std::uint64_t scratch_bytes() const { return resolve_scratch(scratch, device, free_bytes); }
  /// For a case whose size is its own: an explicit --scratch, or else what is free.
  [[nodiscard]] std::uint64_t room() const;
  /// Throws Unsupported if there is less.
  void require_room(std::uint64_t bytes) const;
  /// Throws Unsupported if the family is not built for the device.
  [[nodiscard]] Kernel kernel(const KernelFamily& family, std::string_view name) const;
};

/// Lets `tune` search a benchmark that has the launch axes.
struct Tunable {
  /// The keys that its rows in a tuning file may have. No other benchmark has one of them.
  std::vector<TuningKey> keys;
  /// The axes that decide a case's key, which `tune` takes as options.
  std::vector<std::string> key_axes;
  /// Axis values whose cases cover every key.
  std::vector<AxisSetting> axes;
  /// Which cases are tuned, to complete "the table covers ...".
  std::string coverage;
  /// Nothing if the tuning table does not apply to this case.
  std::function<std::optional<TuningKey>(const Case&)> key;
  /// The simplest case with this key, on arrays of this size.
  std::function<Fields(const TuningKey&, std::uint64_t array_bytes)> probe;
  /// The kernel for the shape's unroll and hint, if there is one.
  std::function<std::optional<Kernel>(const TuningKey&, const LaunchShape&)> variant;
  /// The width of one load or store.
  std::function<std::uint32_t(const TuningKey&)> access_bytes;
  /// The shape for a device that has no row.
  std::function<LaunchShape(const DeviceInfo&, const TuningKey&)> default_shape;

  [[nodiscard]] TuningChoice choose(const TuningTable& table, const DeviceInfo& device, const TuningKey& wanted) const;
  /// Whether there is a kernel for the shape, and the device can launch it so.
  [[nodiscard]] bool allows(const DeviceInfo& device, const TuningKey& wanted, const LaunchShape& shape) const;
};

/// Each entry gives the cases that a section of a config file would.
using SelftestSettings = std::vector<std::vector<AxisSetting>>;

/// What `selftest` runs of a benchmark.
struct SelftestCases {
  /// They must launch every kernel of the benchmark, within a scratch of 1 MiB, and at sizes that leave tails.
  std::function<SelftestSettings(const DeviceInfo&)> settings{};
  /// Optional: axis values that make a case take its simplest kernel. That then runs on the host, and must leave the
  /// same bytes in and around the scratch.
  Fields reference{};
};

/// A control case: the same memory traffic as another case, from the kernel with the least overhead.
struct Control {
  Case plain;
  /// Of its figure, what the other case would reach if only the memory limited it.
  double share = 1;
};

/// A benchmark's declaration. docs/adding-a-benchmark.md explains how to write one.
struct Benchmark {
  std::string name;
  std::string summary;
  std::vector<Axis> axes;
  /// Throws Unsupported to skip the case, and UsageError to refuse the whole run.
  std::function<std::unique_ptr<Workload>(const Case&, const Target&)> plan;
  SelftestCases selftest{};

  // The rest is optional.

  /// Takes the axes alone, so that it also serves for files that hold no traits. An axis may be absent there.
  std::function<Traits(const Fields& axes)> traits{};
  /// What the hardware allows, in the unit of the case's metric. Nothing if that is not known.
  std::function<std::optional<double>(const Case&, const DeviceInfo&)> peak{};
  /// Changes the axes' defaults to suit the chosen devices.
  std::function<void(std::vector<Axis>&, std::span<const DeviceInfo>)> adapt_defaults{};
  /// False for a combination that has no meaning. It is omitted silently.
  std::function<bool(const Case&, const DeviceInfo&)> makes_sense{};
  /// The scratch that `plan` would ask for, with the same refusals. Every case is checked before the first one runs, so
  /// a benchmark whose plans are slow to make needs this shortcut.
  std::function<std::uint64_t(const Case&, const Target&)> scratch_bytes{};
  /// Draws conclusions from the benchmark's good results on one device.
  std::function<std::vector<Finding>(const DeviceRecord&, std::span<const Result* const>)> conclude{};
  std::optional<Tunable> tunable{};
  /// A case that falls short of its control is flagged "kernel-bound". A case may be its own control, or have none.
  std::function<std::optional<Control>(const Case&)> control{};
  /// Its cases run on all chosen devices at once, without --together, and are named the same with or without it.
  bool always_together = false;
  /// With always_together: the devices are the ranks of a collective, which may extend over several processes.
  bool spans_ranks = false;

  /// The families in its folder, which the catalogue fills in.
  std::vector<const KernelFamily*> kernel_families{};
};

/// Runs when none is named, and needs no mention in the short name of a case.
inline constexpr std::string_view default_benchmark = "bandwidth";

/// For Benchmark::peak: the bandwidth of the memory's pins, in GB/s.
std::optional<double> memory_peak(const Case& chosen, const DeviceInfo& device);

/// For a whole device that goes through its main memory. `operation` is as in Traits.
Traits memory_bandwidth_traits(std::string operation, bool linear);

/// For adapt_defaults.
void set_defaults(std::vector<Axis>& axes, std::string_view name, std::string defaults);

using Catalogue = std::vector<Benchmark>;

/// The shared kernels and those of every benchmark, whichever devices they are built for.
std::vector<Kernel> kernels_of(const Catalogue& catalogue);

/// Throws UsageError, which lists the known names.
const Benchmark& benchmark_named(const Catalogue& catalogue, std::string_view name);

}  // namespace scratchmark
