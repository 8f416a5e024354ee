#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "benchmarks/core/benchmark.hpp"

namespace scratchmark {

/// The trials of one benchmark's kernels.
struct SelftestGroup {
  std::string name;
  std::size_t trials = 0;
  std::size_t failures = 0;
};

struct SelftestFailure {
  std::string name;
  std::string reason;
  /// As opposed to an error of the runtime.
  bool wrong_data = false;
};

struct SelftestReport {
  std::vector<SelftestGroup> groups;
  std::vector<SelftestFailure> failures;
  std::size_t kernels_run = 0;
  /// Those that the build has for the device and no trial launched.
  std::vector<std::string> kernels_missed;
  /// Of families that are limited to other targets.
  std::size_t kernels_not_built = 0;
  double seconds = 0;

  [[nodiscard]] bool passed() const { return failures.empty() && kernels_missed.empty(); }
  [[nodiscard]] ExitCode exit_code() const;
  /// "261 of 261 kernels ran; 400 trials, 0 failed".
  [[nodiscard]] std::string summary() const;
  /// A failed result, so that it decides an exit code like any other. Nullopt if the self-test passed.
  [[nodiscard]] std::optional<Result> failure_on(const DeviceInfo& device) const;
};

/// Runs the self-test cases of every benchmark. Beside each case's own check, the bytes after its scratch must stay as
/// they were, and a case with a reference must leave the same bytes as that does on the host.
/// Throws MeasurementError if the device cannot be opened.
SelftestReport run_selftest(Backend& backend, const DeviceInfo& device, const Catalogue& catalogue);

}  // namespace scratchmark
