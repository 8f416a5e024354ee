#pragma once

#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tools/health/noise.hpp"
#include "tools/results/run_set.hpp"

// The vocabulary in which every command reports problems. docs/verdicts.md has the rules.
namespace scratchmark {

/// Ordered worst first. Those up to `missing` are faults; the others mean "could not measure" or "cannot judge".
enum class Symptom : std::uint8_t {
  wrong_data,
  hardware_error,
  slowdown,
  /// Fewer lanes, compute units or memory than the reference has, ECC off, or a lower power limit.
  degraded,
  failed_check,
  slow_unit,
  slow_segment,
  slow,
  /// A GPU or a host.
  missing,
  failed,
  incomplete,
  skipped,
  shared,
  undecided,
};

/// "wrong-data".
std::string_view to_string(Symptom symptom);

struct Evidence {
  Symptom symptom = Symptom::undecided;
  /// The cause and, where there is one, the next step.
  std::string text{};
  /// Where it was found. Both are null for a host, and `figure` is null for a run as a whole.
  const CardRun* run = nullptr;
  const Figure* figure = nullptr;
  /// Promotes a symptom that is not normally a fault to one.
  bool is_required = false;
  /// It repeats the verdict on a case, so it is redundant beside a table of the cases.
  bool is_case_verdict = false;
  /// Only for a host as a whole.
  std::string host{};

  [[nodiscard]] bool is_fault() const { return symptom <= Symptom::missing || is_required; }
  [[nodiscard]] ExitCode exit_code() const { return is_fault() ? ExitCode::bad_verdict : ExitCode::not_measured; }
  /// Its card or its host. Empty if it has neither.
  [[nodiscard]] std::string place() const { return run == nullptr ? host : card_label(*run); }
  /// The text, prefixed with the name of its case if it has one.
  [[nodiscard]] std::string describe() const;
};

/// 1 for any fault, else 3 for any other evidence, else 0.
ExitCode exit_code_of(std::span<const Evidence> evidence);

/// There is evidence, and all of it is "cannot judge".
bool is_undecided(std::span<const Evidence> evidence);

/// The faults first, and then by symptom.
void sort_worst_first(std::vector<Evidence>& evidence);

/// The more severe of two exit codes. From worst to best they are 1, 2, 3 and 0.
ExitCode worse_of(ExitCode one, ExitCode other);

/// Differences that the user has said are deliberate.
class Waivers {
 public:
  static constexpr std::array<std::string_view, 8> names{"devices",     "compute-units", "memory",   "ecc",
                                                         "power-limit", "link",          "expected", "topology"};

  Waivers() = default;
  /// From "ecc,link". Throws UsageError.
  explicit Waivers(std::string_view list);

  [[nodiscard]] bool has(std::string_view name) const { return waived_.contains(name); }
  /// Also true if the run that measured the device waived it, so that every command gives its file the same verdict.
  [[nodiscard]] bool has(std::string_view name, const DeviceRecord& device) const;
  /// For the device's property "waived". Null if there are none.
  [[nodiscard]] Value recorded() const;

 private:
  std::set<std::string, std::less<>> waived_;
};

struct GateRules {
  /// The tolerance: the largest drop that is ignored, as a fraction of the reference.
  double max_drop = default_max_drop;
  /// A drop within the noise fails too.
  bool strict = false;
  Waivers waivers{};
};

}  // namespace scratchmark
