#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"
#include "common/fields.hpp"
#include "common/memory_test.hpp"
#include "common/metric.hpp"
#include "common/statistics.hpp"
#include "common/traits.hpp"

// The results of a run, as plain values. docs/results.md describes each field as it is stored.
namespace scratchmark {

inline constexpr std::string_view result_format = "scratchmark-results";
inline constexpr int result_format_version = 1;

enum class Status : std::uint8_t { ok, failed, skipped };

std::string_view to_string(Status status);

/// Reasons why a number may mislead.
namespace flag {
inline constexpr std::string_view cached = "cached";
inline constexpr std::string_view noisy = "noisy";
inline constexpr std::string_view throttled = "throttled";
inline constexpr std::string_view shared = "shared";
inline constexpr std::string_view above_peak = "above-peak";
/// A soak test that was stopped early, because the device neared its shutdown temperature.
inline constexpr std::string_view overheated = "overheated";
inline constexpr std::string_view kernel_bound = "kernel-bound";
/// The device has a faster instruction for this arithmetic than the one that was measured.
inline constexpr std::string_view slower_instruction = "slower-instruction";
}  // namespace flag

struct SegmentResult {
  std::uint64_t index = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// Set only if the segment was timed on its own.
  std::optional<double> value{};
  /// The value in each repetition, where there are several.
  std::vector<double> repetitions{};

  bool operator==(const SegmentResult&) const = default;
};

/// One compute unit working alone.
struct ComputeUnitResult {
  /// The hardware id of the compute unit.
  std::uint64_t id = 0;
  double value = 0;
  /// Its value for each of the result's segments.
  std::vector<double> segments{};
  /// Far slower than the device's other compute units.
  bool slow = false;

  bool operator==(const ComputeUnitResult&) const = default;
};

/// The link from a result's device to one peer.
struct LinkResult {
  /// The peer's rank, its host, and its id in its own run, such as cuda:3.
  std::uint32_t rank = 0;
  std::string host{};
  std::string device{};
  /// In the result's unit. A file keeps six significant digits.
  double value = 0;

  bool operator==(const LinkResult&) const = default;
};

/// One verified round of a soak test.
struct TimelinePoint {
  /// From the start of the case to the end of the round.
  double seconds = 0;
  double value = 0;
  Fields telemetry{};

  bool operator==(const TimelinePoint&) const = default;
};

/// One case on one device.
struct Result {
  std::string name;
  std::string benchmark;
  std::string device;
  /// The requested parameters.
  Fields axes{};
  /// The parameters actually used, after tuning and fitting to the free memory.
  Fields resolved{};
  Status status = Status::ok;
  std::optional<std::string> reason{};
  bool verified = false;
  /// The case ran, but its data failed verification.
  bool wrong_data = false;
  std::vector<std::string> flags{};
  /// Absent in older files. The tools call traits_of(), which handles both.
  std::optional<Traits> traits{};
  Metric metric{};
  /// The median of the samples. A case that is not ok has none.
  std::optional<double> value{};
  /// The theoretical peak for this case, in the metric's unit.
  std::optional<double> peak{};
  std::optional<double> percent_of_peak{};
  std::vector<double> samples{};
  std::optional<Statistics> stats{};
  /// The median of each repetition.
  std::vector<double> repetitions{};
  /// These three are for one pass.
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::optional<double> pass_seconds{};
  /// Further measurements, such as the bandwidth drawn during a latency test.
  Fields secondary_metrics{};
  /// Clocks, power and temperature under load.
  Fields telemetry{};
  std::vector<SegmentResult> segments{};
  std::vector<ComputeUnitResult> units{};
  std::vector<TimelinePoint> timeline{};
  /// The peers that were measured one by one, which may be a sample of the job's ranks.
  std::vector<LinkResult> links{};
  /// Only from a memory test, whether it passed or failed.
  std::optional<MemoryTest> memory_test{};

  /// The value on a scale where higher is better. Nullopt if there is no value.
  [[nodiscard]] std::optional<double> speed() const {
    return value ? std::optional{metric.speed(*value)} : std::nullopt;
  }
  [[nodiscard]] bool has_flag(std::string_view flag_name) const;
  void add_flag(std::string_view flag_name);

  bool operator==(const Result&) const = default;
};

/// A conclusion drawn from several results, such as a cache level.
struct Finding {
  std::string kind;
  std::string device;
  /// One human-readable line. `details` holds the same in machine-readable form.
  std::string text;
  Fields details{};

  [[nodiscard]] bool is_failed_check() const {
    return kind == "check" && details.get("exit_code").count().value_or(0) != 0;
  }

  bool operator==(const Finding&) const = default;
};

struct DeviceRecord {
  std::string id;
  std::string backend;
  std::string name;
  std::optional<std::string> uuid{};
  std::optional<double> peak_gbps{};
  /// Serialized as siblings of the fields above.
  Fields properties{};

  bool operator==(const DeviceRecord&) const = default;
};

struct RunRecord {
  std::string host;
  /// UTC, as 2026-12-25T10:00:00Z.
  std::string started;
  std::vector<std::string> command{};
  std::string tool_version;
  /// Serialized as siblings of the fields above.
  Fields properties{};

  bool operator==(const RunRecord&) const = default;
};

struct ResultFile {
  /// Every planned case has its result.
  bool complete = false;
  RunRecord run{};
  std::vector<DeviceRecord> devices{};
  std::vector<Result> results{};
  std::vector<Finding> findings{};

  /// Null where the file has no such device.
  [[nodiscard]] const DeviceRecord* find_device(std::string_view id) const;

  bool operator==(const ResultFile&) const = default;
};

/// The run that measured the device. In a file that `show` merged, each device has its own host and start time.
RunRecord run_of(const RunRecord& file_run, const DeviceRecord& device);

/// The device's original id, before merging made it unique.
std::string id_in_run(const DeviceRecord& device);

/// Wrong data takes precedence. Otherwise an incomplete run, a failed case or a run without results is "not measured".
ExitCode exit_code_of(const ResultFile& file);

}  // namespace scratchmark
