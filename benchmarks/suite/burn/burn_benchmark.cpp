#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "benchmarks/core/stopwatch.hpp"
#include "benchmarks/suite/burn/churn_args.hpp"
#include "benchmarks/suite/burn/churn_load.hpp"
#include "benchmarks/suite/compute/arithmetic_load.hpp"
#include "benchmarks/suite/compute/peaks.hpp"
#include "benchmarks/suite/declarations.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {
namespace {

using kernels::churn_tile_bytes;

/// A pass is so many trips through the arithmetic kernel's loop, and the tiles that go with them.
constexpr std::uint64_t trips_per_pass = 4;
/// The two kernels start anew after so many passes, so that neither runs alone for long.
constexpr std::uint64_t max_passes_per_slice = ArithmeticLoad::max_passes_per_launch / trips_per_pass;
constexpr Stream churn_stream{1};

/// The first that the device has, of those that draw the most power.
Instruction hottest_instruction(const DeviceInfo& device) {
  for (const Arithmetic arithmetic : {Arithmetic{Engine::matrix, Precision::bf16},
                                      {Engine::matrix, Precision::fp16},
                                      {Engine::vector, Precision::fp32}}) {
    const std::vector<Instruction> found = instructions_for(device, arithmetic);
    if (!found.empty()) return found.front();
  }
  throw Unsupported("this build has no arithmetic kernel for the device");
}

/// So many that both kernels take about the same time. It depends on the model alone, so that cards can be compared.
std::uint64_t tiles_per_pass(const ArithmeticLoad& arithmetic, const DeviceInfo& device) {
  // Of its peak, what the memory is asked for while the arithmetic is at its own.
  constexpr double memory_share = 0.7;
  // Where a peak is unknown, these are typical: a compute unit's TFLOP/s, and its GB/s.
  const Arithmetic kind = arithmetic.instruction().arithmetic;
  const double vector_teraflops = device.is_host() ? 0.1 : 0.4;
  const double unit_teraflops = kind.engine == Engine::matrix ? 2 : vector_teraflops;
  constexpr double unit_gbps = 8;
  const double teraflops = arithmetic_peak(device, kind).value_or(unit_teraflops * device.compute_units);
  const double gbps = device.peak ? device.peak->gbps : unit_gbps * device.compute_units;
  const double seconds = static_cast<double>(trips_per_pass * arithmetic.operations_per_device()) / 1e12 / teraflops;
  return static_cast<std::uint64_t>(seconds * memory_share * gbps * 1e9) / (2 * churn_tile_bytes);
}

/// The load is on in the first half of each period. Every thread and process of a node has this clock.
void wait_for_pulse(std::chrono::milliseconds period) {
  const auto phase = std::chrono::steady_clock::now().time_since_epoch() % period;
  if (2 * phase >= period) std::this_thread::sleep_for(period - phase);
}

class BurnWorkload final : public Workload {
 public:
  BurnWorkload(const Case& chosen, const Target& target)
      : arithmetic_{hottest_instruction(target.device), target.device, false},
        churn_{target.device, target.scratch_bytes()},
        period_ms_{chosen.number("period")},
        is_host_{target.device.is_host()} {
    arithmetic_.leave_room(target.device);
    tiles_per_pass_ = std::clamp<std::uint64_t>(tiles_per_pass(arithmetic_, target.device), 1, churn_.tiles());
  }

  [[nodiscard]] Description describe() const override {
    Description description{.metric = metric::teraflops,
                            .scratch_bytes = churn_.bytes(),
                            .bytes_read = bytes_per_pass(),
                            .bytes_written = bytes_per_pass(),
                            .resolved = arithmetic_.resolved()};
    description.resolved.set("operations", operations_per_pass());
    return description;
  }

  /// Long samples keep the gaps between them small, and short ones the end of a pulse sharp.
  [[nodiscard]] SamplingHints sampling_hints() const override {
    return {.min_sample_seconds = period_ms_ ? 0 : 20e-3, .soak_seconds = 60};
  }

  void prepare(Workspace& workspace) override {
    arithmetic_.prepare(workspace);
    churn_.prepare(workspace);
    clock_ = {};
  }

  Sample run(Workspace& workspace, std::uint64_t passes) override {
    if (period_ms_) wait_for_pulse(std::chrono::milliseconds{*period_ms_});
    std::uint64_t left = passes;
    const auto queue_slice = [&] {
      const std::uint64_t slice = std::min(left, max_passes_per_slice);
      left -= slice;
      arithmetic_.queue(workspace, slice * trips_per_pass);
      // The arithmetic's large blocks must be placed first, or the small ones would keep them out.
      hold(workspace.device(), churn_stream, 5);
      churn_.queue(workspace, churn_stream, slice * tiles_per_pass_);
    };
    const double seconds = time_window(workspace.device(), divide_rounding_up(passes, max_passes_per_slice),
                                       {.queue = queue_slice, .calls = 1, .streams = 2});
    return {teraops_rate(operations_per_pass(), passes, seconds), seconds};
  }

  void verify(Workspace& workspace) override {
    const double since = std::exchange(verified_seconds_, clock_.seconds());
    try {
      arithmetic_.collect(workspace);
      arithmetic_.verify();
      churn_.verify(workspace);
    } catch (const WrongData& fault) {
      throw WrongData(fmt::format("between {:.1f} and {:.1f} s: {}", since, verified_seconds_, fault.what()));
    }
  }

  void report(Result& result, std::span<const double> /*part_medians*/) const override {
    const double passes_per_second = result.value.value_or(0) * 1e12 / static_cast<double>(operations_per_pass());
    const double bytes_per_second = passes_per_second * static_cast<double>(bytes_per_pass());
    // Each step is a multiply-add on the two numbers in eight bytes.
    constexpr double operations_per_byte = kernels::churn_steps * 4.0 / 8;
    result.secondary_metrics.set("gbps", 2 * bytes_per_second / 1e9);
    if (!is_host_) result.secondary_metrics.set("vector_teraflops", bytes_per_second * operations_per_byte / 1e12);
    result.resolved.set("units", arithmetic_.units_seen());
  }

 private:
  [[nodiscard]] std::uint64_t bytes_per_pass() const { return tiles_per_pass_ * churn_tile_bytes; }
  [[nodiscard]] std::uint64_t operations_per_pass() const {
    return trips_per_pass * arithmetic_.operations_per_device();
  }

  ArithmeticLoad arithmetic_;
  ChurnLoad churn_;
  std::optional<std::uint64_t> period_ms_;
  bool is_host_;
  std::uint64_t tiles_per_pass_ = 1;
  WallClock clock_;
  double verified_seconds_ = 0;
};

Traits burn_traits(const Fields& axes) {
  return {.measures = Measures::burn, .operation = axes.get("test").to_string(), .scatter = Scatter::power_limit};
}

SelftestSettings selftest_settings(const DeviceInfo& /*device*/) { return {{AxisSetting{"test", "steady"}}}; }

}  // namespace

Benchmark burn_benchmark() {
  return {
      .name = "burn",
      .summary = "Matrix units, vector units, shared and main memory at full power, with every result checked",
      .axes = {{.name = "test",
                .help = "a constant load, or one that goes on and off in step on all devices",
                .words = {"steady", "pulse"},
                .defaults = "steady"},
               {.name = "period",
                .help = "milliseconds from one pulse to the next",
                .type = AxisType::count,
                .defaults = "200",
                .lowest = 20,
                .highest = 2000,
                .only_with = {"test", {"pulse"}}}},
      .plan = [](const Case& chosen, const Target& target) { return std::make_unique<BurnWorkload>(chosen, target); },
      .selftest = {selftest_settings},
      .traits = burn_traits,
      .always_together = true};
}

}  // namespace scratchmark
