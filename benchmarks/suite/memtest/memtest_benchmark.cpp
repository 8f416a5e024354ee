#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <random>
#include <thread>

#include "backends/telemetry/counter_names.hpp"
#include "backends/telemetry/hardware_source.hpp"
#include "benchmarks/suite/declarations.hpp"
#include "benchmarks/suite/memtest/tester.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

using memtest::Geometry;
using memtest::Step;

constexpr std::uint64_t min_bytes = 4 * KiB;
/// Some thirty refresh periods of 32 ms.
constexpr std::chrono::milliseconds default_pause{1000};

struct Request {
  DeviceInfo device;
  std::uint64_t free_bytes = 0;
  std::uint64_t bytes = 0;
  /// Nobody named a size, so a little less will do if the driver refuses this much.
  bool is_elastic = false;
  std::chrono::milliseconds pause{};
};

class MemtestWorkload final : public Workload {
 public:
  explicit MemtestWorkload(Request request)
      : request_{std::move(request)},
        geometry_{memtest::geometry_for(request_.device, request_.bytes, kernels::march_threads)} {}

  [[nodiscard]] Description describe() const override {
    Description description{
        .scratch_bytes = geometry_.bytes,
        .bytes_read = marched_bytes(),
        .bytes_written = marched_bytes(),
        .footprint = geometry_.bytes,
        .resolved = {{"tested_bytes", geometry_.bytes},
                     {"share_of_free", static_cast<double>(geometry_.bytes) / static_cast<double>(request_.free_bytes)},
                     {"pause_ms", request_.pause.count()}}};
    if (!geometry_.defeats_caches()) description.flags.push_back(flag::cached);
    return description;
  }

  [[nodiscard]] std::vector<std::string> explain() const override {
    const std::vector<std::uint32_t> bits = memtest::split_bits(geometry_);
    return {fmt::format("{} steps over all of it; the bytes above are those of the marches, split by bits {} to {}",
                        memtest::steps_of_pass(geometry_, 0).size(), bits.front(), bits.back())};
  }

  [[nodiscard]] SamplingHints sampling_hints() const override { return {.is_test = true}; }
  [[nodiscard]] bool takes_own_scratch() const override { return request_.is_elastic; }

  void prepare(Workspace& workspace) override {
    if (request_.is_elastic) geometry_.bytes = workspace.take_nearly_all(request_.bytes);
    seed_ = workspace.seed();
    tester_.emplace(workspace, geometry_, kernels::march_threads,
                    [this] { std::this_thread::sleep_for(request_.pause); });
    counters_ = open_hardware_source(request_.device);
    if (counters_) counts_before_ = counters_->counters();
  }

  Sample run(Workspace& /*workspace*/, std::uint64_t passes) override {
    double seconds = 0;
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      seed_ = std::mt19937_64{seed_}();
      const std::vector<Step> steps = memtest::steps_of_pass(geometry_, seed_);
      last_step_ = steps.back();
      keeping_errors([&] { seconds += tester().run_pass(steps); });
      if (!tester().findings().words.empty()) fail();
    }
    return {pass_rate(2 * marched_bytes(), passes, seconds), seconds};
  }

  void verify(Workspace& /*workspace*/) override {
    last_step_.after_pause = false;
    keeping_errors([&] { tester().run_step(last_step_); });
    if (!tester().findings().words.empty()) fail();
    tester().require_all_launches();
    read_counters();
  }

  void report(Result& result, std::span<const double> /*part_medians*/) const override { report_wrong_data(result); }

  void report_wrong_data(Result& result) const override {
    const Description tested = describe();
    result.resolved.merge({{"scratch", tested.scratch_bytes}, {"footprint", tested.footprint}});
    result.resolved.merge(tested.resolved);
    result.bytes_read = tested.bytes_read;
    result.bytes_written = tested.bytes_written;
    if (!tester_) return;
    MemoryTest& findings = result.memory_test.emplace(tester_->findings());
    findings.ecc_corrected = rise_of(counter::memory_corrected);
    findings.ecc_uncorrected = rise_of(counter::memory_uncorrected);
  }

 private:
  memtest::Tester& tester() {
    if (!tester_) throw std::logic_error("memtest was not prepared");
    return *tester_;
  }

  /// What the four ordered steps for each bit read, and also what they write.
  [[nodiscard]] std::uint64_t marched_bytes() const {
    return 4 * memtest::split_bits(geometry_).size() * geometry_.bytes;
  }

  /// Bad memory may take the device down. The errors until then are still a verdict.
  template <class Work>
  void keeping_errors(Work work) {
    try {
      work();
    } catch (const MeasurementError& error) {
      if (tester().findings().words.empty()) throw;
      fail(fmt::format("; then {}", error.what()));
    }
  }

  [[noreturn]] void fail(std::string_view sequel = {}) {
    read_counters();
    const MemoryTest& findings = tester().findings();
    const std::uint64_t errors = std::max<std::uint64_t>(findings.errors, findings.words.size());
    throw WrongData(fmt::format("{}{}, one at offset {:#x}{}", findings.stopped_early ? "at least " : "",
                                counted(errors, "memory error"), findings.words.front().offset, sequel));
  }

  void read_counters() {
    if (counters_) counts_after_ = counters_->counters();
  }

  [[nodiscard]] std::optional<std::uint64_t> rise_of(std::string_view counter) const {
    const std::optional<std::uint64_t> before = counts_before_.get(counter).count();
    const std::optional<std::uint64_t> after = counts_after_.get(counter).count();
    // A counter that fell has been reset.
    return before && after && *after >= *before ? std::optional{*after - *before} : std::nullopt;
  }

  Request request_;
  Geometry geometry_;
  /// Of the latest pass.
  std::uint64_t seed_ = 0;
  std::optional<memtest::Tester> tester_;
  Step last_step_;
  std::unique_ptr<HardwareSource> counters_;
  Fields counts_before_;
  Fields counts_after_;
};

Request request_for(const Case& chosen, const Target& target) {
  const DeviceInfo& device = target.device;
  Request request{.device = device, .free_bytes = target.free_bytes};
  if (const auto size = chosen.number("size")) {
    if (target.scratch.is_explicit() || *size > nearly_all_usable(device, target.free_bytes))
      target.require_room(*size);
    request.bytes = *size;
  } else if (target.scratch.kind == ScratchRequest::Kind::automatic && !device.integrated) {
    request.bytes = nearly_all_usable(device, target.free_bytes);
    request.is_elastic = true;
  } else {
    request.bytes = target.scratch_bytes();
  }
  if (request.bytes < min_bytes) {
    throw Unsupported(fmt::format("needs {}, and the scratch is {}", format_rounded_size(min_bytes),
                                  format_rounded_size(request.bytes)));
  }
  request.bytes = round_down(request.bytes, memtest::line_bytes);

  if (const auto pause = chosen.number("pause-ms")) {
    request.pause = std::chrono::milliseconds{*pause};
  } else if (request.bytes > device.last_level_cache_bytes) {
    request.pause = default_pause;
  }
  return request;
}

std::unique_ptr<Workload> plan_memtest(const Case& chosen, const Target& target) {
  return std::make_unique<MemtestWorkload>(request_for(chosen, target));
}

/// The run's other cases need not live with a device that is full.
std::uint64_t scratch_up_front(const Case& chosen, const Target& target) {
  const Request request = request_for(chosen, target);
  return request.is_elastic ? 0 : request.bytes;
}

/// A prime number of lines, so that the halves and the slices end in short tiles.
SelftestSettings selftest_settings(const DeviceInfo& /*device*/) { return {{{"size", "16768"}, {"pause-ms", "0"}}}; }

Traits memtest_traits(const Fields& /*axes*/) { return {.measures = Measures::memory_test}; }

}  // namespace

Benchmark memtest_benchmark() {
  constexpr std::uint64_t hour_ms = 3'600'000;
  return {.name = "memtest",
          .summary = "Tests all free memory for stuck, coupled, aliased and leaking bits",
          .axes = {{.name = "size",
                    .help = "memory to test; auto is the scratch, or without --scratch over 99% of a discrete GPU's",
                    .type = AxisType::size,
                    .words = {"auto"},
                    .defaults = "auto",
                    .lowest = min_bytes},
                   {.name = "pause-ms",
                    .help = "each of the two pauses for retention; auto is 1000, or 0 if the cache holds it all",
                    .type = AxisType::count,
                    .words = {"auto"},
                    .defaults = "auto",
                    .lowest = 0,
                    .highest = hour_ms}},
          .plan = plan_memtest,
          .selftest = {selftest_settings},
          .traits = memtest_traits,
          .scratch_bytes = scratch_up_front};
}

}  // namespace scratchmark
