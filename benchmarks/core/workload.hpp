#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "common/scratch_layout.hpp"
#include "common/units.hpp"

namespace scratchmark {

class Workspace;

/// This case cannot run on this device. It is skipped, and the message is the reason.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work was not done, or not done right. The case fails, and the message says where.
class WrongData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a case will do, known before it touches the device.
struct Description {
  Metric metric = metric::bandwidth;
  /// Device memory that it needs.
  std::uint64_t scratch_bytes = 0;
  /// For one pass.
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  /// Working-set size in device memory, which decides whether a cache can hold it.
  /// Zero if the figure does not depend on that.
  std::uint64_t footprint = 0;
  Fields resolved{};
  std::vector<Segment> segments{};
  /// Flags that hold whatever is measured.
  std::vector<std::string_view> flags{};
};

struct Sample {
  /// In the unit of the description's metric.
  double value = 0;
  double seconds = 0;
  /// Figures of which the result wants medians too, such as one per segment. The same number in every sample.
  std::vector<double> parts{};
};

/// GB/s of `passes` that move `bytes` each. Zero for no bytes.
inline double pass_rate(std::uint64_t bytes, std::uint64_t passes, double seconds) {
  return bytes == 0 ? 0 : gigabytes_per_second(static_cast<double>(bytes) * static_cast<double>(passes), seconds);
}

/// The same in 10^12 operations a second.
inline double teraops_rate(std::uint64_t operations, std::uint64_t passes, double seconds) {
  return pass_rate(operations, passes, seconds) / 1e3;
}

/// What a workload needs of the sampler.
struct SamplingHints {
  /// A launch of this length outweighs its overhead a hundred times.
  static constexpr double long_launch_seconds = 500e-6;

  /// For one whose pass is shorter than a launch. It holds even if the user asks for fewer passes.
  double min_sample_seconds = 0;
  /// It takes only the fewest samples, unless the user asks for more.
  bool is_burst = false;
  /// Makes it a soak test of this length, unless the user asks for another or for a number of samples. Devices that
  /// run it together then wait for each other only between rounds, so that a slow one does not rest the others.
  std::optional<double> soak_seconds{};
  /// A pass is a long test, whose rate is a by-product. It runs once, unless the user asks for more, with no warm-up.
  bool is_test = false;
};

/// One case, planned for one device. Constructing it is the planning, and uses no device.
/// The sampler then calls prepare, run (to warm up), poison, run (for each sample) and verify. A soak test repeats
/// the last three.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  [[nodiscard]] virtual Description describe() const = 0;
  /// Lines for --dry-run beyond what the description holds.
  [[nodiscard]] virtual std::vector<std::string> explain() const { return {}; }
  [[nodiscard]] virtual SamplingHints sampling_hints() const { return {}; }
  /// The description's scratch is only a wish, and `prepare` calls Workspace::take_nearly_all.
  [[nodiscard]] virtual bool takes_own_scratch() const { return false; }

  /// The workspace has the scratch that the description asked for, and a new seed.
  virtual void prepare(Workspace& workspace) = 0;
  /// Times this many passes as one sample.
  virtual Sample run(Workspace& workspace, std::uint64_t passes) = 0;
  /// Overwrites what the passes so far have written, so that only later ones can pass verify.
  virtual void poison(Workspace& /*workspace*/) {}
  /// Throws WrongData unless every pass was done and every byte is right.
  virtual void verify(Workspace& workspace) = 0;
  /// Releases any resource that is not the workspace's, where that can fail.
  virtual void finish() {}

  /// Puts the medians of the samples' parts in the result.
  virtual void report(Result& /*result*/, std::span<const double> /*part_medians*/) const {}
  /// After WrongData, puts in the failed result what one message cannot hold.
  virtual void report_wrong_data(Result& /*result*/) const {}
};

}  // namespace scratchmark
