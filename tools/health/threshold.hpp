#pragma once

#include <array>
#include <optional>
#include <string>

#include "tools/results/case_runs.hpp"

// Compares one figure with the reference value for its case.
namespace scratchmark {

/// A drop above this never passes, however large the noise.
inline constexpr double max_excused_drop = 0.10;

/// The least tolerance for a figure that the power limit decides. Chips of one model need different voltages, a warm
/// one leaks more, and the driver's regulation overshoots.
inline constexpr double margin_at_power_limit = 0.15;

/// Ordered worst first.
enum class CaseVerdict : std::uint8_t { failed, slower, missing, unsure, faster, added, same };

inline constexpr std::array all_case_verdicts{CaseVerdict::failed, CaseVerdict::slower, CaseVerdict::missing,
                                              CaseVerdict::unsure, CaseVerdict::faster, CaseVerdict::added,
                                              CaseVerdict::same};

/// "new" for added.
std::string_view to_string(CaseVerdict verdict);

/// A reference statistic with its uncertainty.
struct Estimate {
  double value = 0;
  /// The noise band: the relative difference that chance explains for a run as noisy as the reference.
  double noise = 0;
  /// The relative spread of the samples within one of the reference's runs.
  double spread = 0;
};

/// A reference value for one case, with the tolerances that decide how far below it a figure may fall.
struct Threshold {
  /// For messages: "the baseline". A string literal.
  std::string_view source;
  Estimate median;
  /// For the figure's tail, where the reference has one.
  std::optional<Estimate> tail{};
  /// The largest relative drop that is ignored.
  double max_drop = 0;
  /// The fraction of the floor that a power-throttled card must still reach.
  double share_at_power_limit = 1;
  /// A loss of speed up to this fraction is inconclusive. `remedy`, a string literal, says what would settle it.
  double inconclusive_up_to = 0;
  std::string_view remedy{};
  /// A hard minimum: noise in the figure does not excuse falling below it.
  bool is_floor = false;
  /// Why the reference is too unreliable to pass a figure that matches it. A string literal, or empty.
  std::string_view unreliable_because{};
  /// A figure from the reference, for its working-set size and clocks. May be null.
  const Figure* example = nullptr;
  /// The sample size: this many runs of the device itself, or else this many other devices.
  std::size_t own_runs = 0;
  std::size_t other_cards = 0;

  [[nodiscard]] double max_drop_for(const Figure& figure) const;
  /// For a rate: the minimum that passes.
  [[nodiscard]] double floor_for(const Figure& figure) const { return median.value * (1 - max_drop_for(figure)); }
};

struct Judgement {
  /// Same, faster, slower or unsure.
  CaseVerdict verdict = CaseVerdict::same;
  /// Unsure, and must not pass. `text` then says what would settle it.
  bool undecided = false;
  /// Unsure, but passes, because noise explains the drop.
  bool excused = false;
  double noise = 0;
  /// Empty unless it is slower, undecided or excused.
  std::string text{};
  /// Why it is undecided. `text` ends with this.
  std::string doubt{};
  /// False if it is about the figure's tail, or about the latest of several runs.
  bool is_of_median = true;

  [[nodiscard]] bool is_worse_than(const Judgement& other) const;
};

/// Judges `value`, instead of the figure's own value, and also the figure's tail.
Judgement judge_figure(const Figure& figure, double value, const Threshold& threshold);

/// The threshold that gives the figure the worst judgement. The first wins a tie.
std::optional<Threshold> strictest(const Figure& figure, std::initializer_list<std::optional<Threshold>> thresholds);

/// The fraction of its speed that a healthy device can lose in this case between runs or hosts. Zero for a steady case,
/// whose samples show all of its noise.
double erratic_range(const Figure& figure, const DeviceRecord& device);

/// A threshold from the device's own runs, oldest first. There must be at least one.
Threshold threshold_from_runs(Observations runs, std::string_view source, double max_drop);

/// Combines the thresholds of other devices of the same model. There must be at least one.
Threshold threshold_from_cards(std::span<const Threshold> cards, const DeviceRecord& device);

/// Whether the working-set sizes are close enough for the two values to be compared.
bool have_similar_footprints(const Figure& one, const Figure& other);

/// The driver lowered the clocks to keep within the power limit, which is not a fault.
bool is_power_limited(const Figure& figure);

/// The case streams through a GPU's own memory in address order.
bool streams_gpu_memory(const Figure& figure, const DeviceRecord& device);

}  // namespace scratchmark
