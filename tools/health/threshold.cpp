#include "tools/health/threshold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/text.hpp"
#include "tools/health/noise.hpp"

namespace scratchmark {
namespace {

/// An epsilon, so that a drop of exactly the limit passes despite rounding.
constexpr double epsilon = 1e-12;

/// Fewer runs or cards may agree by chance, and so do not show the variance of an erratic case.
constexpr std::size_t min_runs_for_noise = 4;

constexpr std::string_view needs_more_runs =
    "figures of this kind often differ this much between healthy runs; five runs in the reference would settle it";

/// One statistic of the figure that is judged.
struct Statistic {
  /// Empty for the median.
  std::string_view name;
  double value;
  double spread;
};

bool is_linear(const StoredCase& stored) { return stored.measures_memory_bandwidth() && stored.traits.linear; }

bool only_one_is_cached(const Figure& one, const Figure& other) {
  return one.has_flag(flag::cached) != other.has_flag(flag::cached) && one.footprint != other.footprint;
}

/// The drop that power throttling explains: at most the relative drop in the core clock.
double drop_from_power_limit(const Figure& figure, const Statistic& statistic, const Threshold& threshold) {
  constexpr double largest = 0.25;
  if (!is_power_limited(figure) || figure.stored_case->traits.scatter == Scatter::power_limit) return 0;
  // A soak test records one clock for all of its rounds.
  if (!statistic.name.empty()) return max_excused_drop;
  // A burst is over before the driver reports its clock.
  if (figure.stored_case->traits.measures == Measures::arithmetic) return largest;
  if (threshold.example == nullptr || !threshold.example->core_clock_mhz || !figure.core_clock_mhz) return 0;
  return std::clamp(1 - (*figure.core_clock_mhz / *threshold.example->core_clock_mhz), 0.0, largest);
}

std::string footprints_of(const Figure& figure, const Figure& reference) {
  return fmt::format("it covers {} and the reference {}; the same --scratch for both would settle it",
                     format_rounded_size(figure.footprint.value_or(0)),
                     format_rounded_size(reference.footprint.value_or(0)));
}

/// Why a drop that is not excused is still inconclusive. Empty if it proves a fault.
std::string why_inconclusive(const Figure& figure, const Threshold& threshold, double drop, double noise,
                             double from_power_limit) {
  const double lost_speed = figure.stored_case->metric.higher_is_better() ? drop : drop / (1 + drop);
  if (lost_speed <= threshold.inconclusive_up_to) return std::string{threshold.remedy};
  if (drop <= noise) return fmt::format("noise of {:.1f}% hides it; steadier runs would settle it", 100 * noise);
  if (drop <= from_power_limit)
    return "the power limit lowered the clocks; a run after the card has idled would settle it";
  // Streaming hardly depends on the working-set size, unlike random access, which outgrows the TLB.
  const bool is_gross = is_linear(*figure.stored_case) && drop > max_excused_drop;
  if (threshold.example != nullptr && !have_similar_footprints(figure, *threshold.example) && !is_gross) {
    return footprints_of(figure, *threshold.example);
  }
  return {};
}

Judgement judge_statistic(const Figure& figure, const Statistic& statistic, const Estimate& reference,
                          const Threshold& threshold) {
  const double drop = -gain(reference.value, statistic.value, figure.stored_case->metric);
  // The reference's noise band already covers samples as noisy as its own.
  const bool scatters_more = !threshold.is_floor && statistic.spread > 2 * reference.spread;
  const double own_noise = scatters_more ? noise_deviations * statistic.spread * statistic.value / reference.value : 0;
  Judgement judgement{.noise = std::max(reference.noise, own_noise), .is_of_median = statistic.name.empty()};
  if (std::abs(drop) <= threshold.max_drop_for(figure) + epsilon) return judgement;

  judgement.verdict = -drop > judgement.noise ? CaseVerdict::faster : CaseVerdict::unsure;
  if (drop < 0) return judgement;
  judgement.text = fmt::format("{}{}{:.5g} {} against {:.5g} of {} ({:+.1f}%)", statistic.name,
                               statistic.name.empty() ? "" : " ", statistic.value, figure.stored_case->metric.unit,
                               reference.value, threshold.source, 100 * ((statistic.value / reference.value) - 1));
  const double from_power_limit = drop_from_power_limit(figure, statistic, threshold);
  // A few outliers move a mean, so its own noise excuses a drop. A median that is both lower and noisier is suspect.
  const double excuse = std::max({reference.noise, from_power_limit, statistic.name.empty() ? 0 : own_noise});
  judgement.excused = drop <= std::min(excuse, max_excused_drop);
  if (judgement.excused) return judgement;

  judgement.doubt = why_inconclusive(figure, threshold, drop, judgement.noise, from_power_limit);
  judgement.undecided = !judgement.doubt.empty();
  if (judgement.undecided) {
    judgement.text += ": " + judgement.doubt;
  } else {
    judgement.verdict = CaseVerdict::slower;
  }
  return judgement;
}

Judgement undecided(const std::string& doubt) {
  return {.verdict = CaseVerdict::unsure, .undecided = true, .text = doubt, .doubt = doubt};
}

/// `runs` must already be filtered by usable().
std::string_view why_unreliable(Observations runs) {
  const Figure& latest = *runs.back().figure;
  if (latest.has_flag(flag::shared)) return "the reference shared its device with another process: measure a new one";
  const auto failed_check = [](const Observation& one) { return one.figure->value < one.figure->floor.value_or(0); };
  return std::ranges::all_of(runs, failed_check) ? "the reference failed the check that wrote it: measure a new one"
                                                 : "";
}

/// Each allocation gets other physical pages. Those decide which lines share a cache's sets, and which requests share
/// the memory's queues.
bool depends_on_placement(const Figure& figure, const DeviceRecord& device) {
  const Traits& traits = figure.stored_case->traits;
  const std::uint64_t cache = device.properties.get("last_level_cache_bytes").count().value_or(0);
  const std::uint64_t bytes = figure.footprint.value_or(0);
  return traits.measures == Measures::loaded_latency || (traits.spans_caches && 2 * bytes > cache && bytes < 2 * cache);
}

using NoiseOf = double (*)(std::span<const double> values, double within);

Estimate estimate_of(const std::vector<Estimate>& parts, NoiseOf noise_of, bool is_erratic) {
  std::vector<double> values;
  std::vector<double> spreads;
  for (const Estimate& part : parts) {
    values.push_back(part.value);
    spreads.push_back(part.spread);
  }
  // Erratic cases have heavy tails, which a few runs underestimate.
  const double margin = is_erratic && parts.size() >= min_runs_for_noise ? 2 : 1;
  const double within = median(spreads);
  return {median(values), margin * noise_of(values, within), within};
}

}  // namespace

std::string_view to_string(CaseVerdict verdict) {
  constexpr std::array<std::string_view, all_case_verdicts.size()> words{"failed", "slower", "missing", "unsure",
                                                                         "faster", "new",    "same"};
  return words.at(static_cast<std::size_t>(verdict));
}

double Threshold::max_drop_for(const Figure& figure) const {
  if (figure.stored_case != nullptr && figure.stored_case->traits.scatter == Scatter::power_limit)
    return std::max(max_drop, margin_at_power_limit);
  return is_power_limited(figure) ? 1 - ((1 - max_drop) * share_at_power_limit) : max_drop;
}

bool Judgement::is_worse_than(const Judgement& other) const {
  const auto severity = [](const Judgement& one) {
    return std::tuple{one.verdict == CaseVerdict::slower, one.undecided, one.excused};
  };
  return severity(*this) > severity(other);
}

Judgement judge_figure(const Figure& figure, double value, const Threshold& threshold) {
  if (figure.stored_case->traits.measures == Measures::memory_test) return {};
  if (threshold.example != nullptr && only_one_is_cached(figure, *threshold.example)) {
    return undecided("only one side fits in the cache: " + footprints_of(figure, *threshold.example));
  }
  if (threshold.example != nullptr && figure.ranks &&
      threshold.example->ranks.value_or(*figure.ranks) != figure.ranks) {
    return undecided(fmt::format("it ran on {} ranks and {} on {}", *figure.ranks, threshold.source,
                                 threshold.example->ranks.value_or(0)));
  }
  Judgement of_median = judge_statistic(figure, {"", value, figure.spread}, threshold.median, threshold);
  if (!threshold.unreliable_because.empty() && of_median.verdict != CaseVerdict::slower)
    return undecided(std::string{threshold.unreliable_because});
  const std::optional<Tail>& tail = figure.tail;
  // If the reference has no soak test, the worst round is compared with its median.
  if (!tail || (!threshold.tail && tail->kind == Tail::Kind::mean)) return of_median;
  Judgement of_tail = judge_statistic(figure, {tail->name(), tail->value, tail->spread},
                                      threshold.tail.value_or(threshold.median), threshold);
  return of_tail.is_worse_than(of_median) ? std::move(of_tail) : std::move(of_median);
}

std::optional<Threshold> strictest(const Figure& figure, std::initializer_list<std::optional<Threshold>> thresholds) {
  std::optional<Threshold> chosen;
  Judgement worst;
  for (const std::optional<Threshold>& threshold : thresholds) {
    if (!threshold) continue;
    if (!figure.is_ok()) return threshold;
    Judgement judgement = judge_figure(figure, figure.value, *threshold);
    if (chosen && !judgement.is_worse_than(worst)) continue;
    chosen = threshold;
    worst = std::move(judgement);
  }
  return chosen;
}

double erratic_range(const Figure& figure, const DeviceRecord& device) {
  // The ranges lie above the largest differences between healthy runs and hosts that docs/verdicts.md lists.
  constexpr double bound_by_calls = 0.6;
  constexpr double host_memory = 0.45;
  constexpr double link = 0.3;
  constexpr double placement = 0.25;
  constexpr double on_chip = 0.08;
  constexpr double short_scope_microseconds = 20;

  const Traits& traits = figure.stored_case->traits;
  if (traits.measures == Measures::scope) return figure.value < short_scope_microseconds ? bound_by_calls : 0;
  if (traits.scatter == Scatter::runtime_calls) return bound_by_calls;
  if (device.backend == "host") return host_memory;
  if (traits.scatter == Scatter::link) return link;
  if (traits.scatter == Scatter::power_limit) return 0;
  if (depends_on_placement(figure, device)) return placement;
  return traits.scatter == Scatter::steady && !figure.has_flag(flag::cached) ? 0 : on_chip;
}

Threshold threshold_from_runs(Observations runs, std::string_view source, double max_drop) {
  std::vector<Estimate> medians;
  std::vector<Estimate> tails;
  for (const auto& [figure, run] : runs) {
    medians.push_back({figure->value, 0, figure->spread});
    if (const std::optional<Tail> tail = figure->tail) tails.push_back({tail->value, 0, tail->spread});
  }
  const double range = erratic_range(*runs.back().figure, runs.back().run->device);
  return {.source = source,
          .median = estimate_of(medians, noise_between_runs, range != 0),
          .tail = tails.empty() ? std::nullopt : std::optional{estimate_of(tails, noise_between_runs, range != 0)},
          .max_drop = max_drop,
          .inconclusive_up_to = runs.size() < min_runs_for_noise ? range : 0,
          .remedy = needs_more_runs,
          .unreliable_because = why_unreliable(runs),
          .example = runs.back().figure,
          .own_runs = runs.size()};
}

Threshold threshold_from_cards(std::span<const Threshold> cards, const DeviceRecord& device) {
  std::vector<Estimate> medians;
  std::vector<Estimate> tails;
  const auto reliable = std::ranges::find_if(cards.rbegin(), cards.rend(),
                                             [](const Threshold& one) { return one.unreliable_because.empty(); });
  Threshold threshold = reliable == cards.rend() ? cards.back() : *reliable;
  for (const Threshold& card : cards) {
    if (card.unreliable_because.empty() != threshold.unreliable_because.empty()) continue;
    medians.push_back(card.median);
    if (card.tail) tails.push_back(*card.tail);
  }
  const double range = erratic_range(*threshold.example, device);
  threshold.median = estimate_of(medians, noise_between_cards, range != 0);
  if (!tails.empty()) threshold.tail = estimate_of(tails, noise_between_cards, range != 0);
  threshold.inconclusive_up_to = medians.size() < min_runs_for_noise ? range : 0;
  threshold.remedy =
      "figures of this kind often differ this much between healthy hosts; five runs of this device in the "
      "reference would settle it";
  threshold.own_runs = 0;
  threshold.other_cards = medians.size();
  return threshold;
}

bool have_similar_footprints(const Figure& one, const Figure& other) {
  constexpr std::uint64_t factor = 2;
  if (only_one_is_cached(one, other)) return false;
  if (!one.footprint || !other.footprint) return true;
  return *one.footprint <= factor * *other.footprint && *other.footprint <= factor * *one.footprint;
}

bool is_power_limited(const Figure& figure) {
  if (!figure.has_flag(flag::throttled)) return false;
  return std::ranges::any_of(split(figure.throttle_reasons, ','),
                             [](std::string_view reason) { return reason == "power" || reason == "current"; });
}

bool streams_gpu_memory(const Figure& figure, const DeviceRecord& device) {
  return device.backend != "host" && is_linear(*figure.stored_case) && !figure.has_flag(flag::cached);
}

}  // namespace scratchmark
