#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/options.hpp"
#include "tools/compare/baseline.hpp"

namespace scratchmark::check {

/// The test of a check's case, as --min names it.
std::string test_of(const Result& result);

bool is_link_test(std::string_view test);

inline bool is_arithmetic(const Traits& traits) {
  return traits.measures == Measures::arithmetic || traits.measures == Measures::burn;
}

/// The thresholds from --min, --baseline, --max-drop and --waive, or else the expected values. All members throw
/// UsageError, and are thread-safe.
class Floors {
 public:
  /// Reads the baseline.
  Floors(const Options& options, const AxisSchema& schema);

  [[nodiscard]] const Waivers& waivers() const { return waivers_; }

  /// Read, write and copy, and the other tests that have a --min.
  [[nodiscard]] std::vector<std::string> tests() const;

  /// For each planned result, all the thresholds that it must meet. Throws for a floor that is implausible for the
  /// device, and for a baseline that lacks the device's model or all of the cases.
  [[nodiscard]] std::vector<std::vector<Threshold>> thresholds_for(const RunRecord& run, const DeviceRecord& device,
                                                                   std::span<const Result> planned) const;

  [[nodiscard]] std::vector<HardwareConfig> configs_for(const RunRecord& run, const DeviceRecord& device) const;

  /// The number of GPUs that the baseline expects on a host with these devices.
  [[nodiscard]] std::size_t gpus_for(const RunRecord& run, std::vector<DeviceRecord> devices) const;

 private:
  struct Minimum {
    std::string written;
    double amount = 0;
    bool is_share_of_peak = false;
  };

  void add_minimum(std::string_view text);
  [[nodiscard]] std::optional<Threshold> from_minimum(const DeviceRecord& device, const std::string& test) const;
  /// A baseline that fails its expected values must not pass a device that is as slow.
  [[nodiscard]] Threshold distrust_if_slow(Threshold stored, const RunRecord& run, const DeviceRecord& device) const;
  [[nodiscard]] std::optional<Reference> from_baseline(const RunRecord& run, const DeviceRecord& device) const;

  std::map<std::string, Minimum> minimums_;
  Waivers waivers_;
  RunSet runs_;
  RunGroup stored_;
  std::optional<Baseline> baseline_;
};

}  // namespace scratchmark::check
