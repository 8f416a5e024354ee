#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "tools/measure/check/floors.hpp"

// A case that `check` or `accept` holds against its floors, and reads again before it calls a device slow.
namespace scratchmark::check {

/// Waits out transient load, such as a driver that is still clearing the previous job's memory.
inline constexpr std::chrono::milliseconds pause_between_readings{250};

/// One case on one device.
struct Probe {
  /// The case, without any measured values.
  Result planned;
  /// It must meet all of them.
  std::vector<Threshold> thresholds{};
  /// At most two.
  std::vector<Result> readings{};
  /// Its one reading takes long, and decides.
  bool is_read_once = false;

  [[nodiscard]] std::string test() const { return test_of(planned); }
  [[nodiscard]] bool is_arithmetic() const { return planned.traits && check::is_arithmetic(*planned.traits); }
  /// The highest of the thresholds' floors, in the case's unit.
  [[nodiscard]] std::optional<double> floor() const;
  /// Whether the reading was wrong, slow or disturbed. A runtime error is not retried, since that could only hide it.
  [[nodiscard]] bool needs_retry(const DeviceRecord& device) const;
  /// The reading with wrong data, else the latest. Null before the first.
  [[nodiscard]] const Result* decisive_reading() const;
};

/// Ordered worst first.
enum class Health : std::uint8_t { wrong_data, faulty, hung, missing, slow, in_use, not_measured, undecided, fine };

std::string_view to_string(Health health);
struct ProbeVerdict {
  Health health = Health::fine;
  /// Follows the device's name: "is slow: ...".
  std::string text{};
};

ProbeVerdict in_use();

ProbeVerdict diagnose(const Probe& probe, const DeviceRecord& device);

/// The decisive reading, with its floor and both readings among its metrics. Without a reading, a failed result.
Result result_of(const Probe& probe, const std::optional<std::string>& why_unread);

}  // namespace scratchmark::check
