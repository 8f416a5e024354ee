#include "common/figures.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "common/text.hpp"

namespace scratchmark {
namespace {

/// Above this relative spread, noise could hide a regression of the size that users look for.
constexpr double noisy_spread = 0.02;

template <class Item, class Figure>
double median_over(const std::vector<Item>& items, Figure figure) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), figure);
  return median(values);
}

void pool_parts(Result& pooled, const std::vector<Result>& repetitions) {
  for (SegmentResult& segment : pooled.segments) {
    if (!segment.value || repetitions.size() == 1) continue;
    for (const Result& one : repetitions) segment.repetitions.push_back(one.segments[segment.index].value.value_or(0));
    segment.value = median(segment.repetitions);
  }
  for (std::size_t index = 0; index < pooled.units.size(); ++index) {
    std::vector<std::vector<double>> rows;
    rows.reserve(repetitions.size());
    for (const Result& one : repetitions) rows.push_back(one.units.at(index).segments);
    pooled.units[index].segments = column_medians(rows);
    pooled.units[index].value = median_over(repetitions, [&](const Result& one) { return one.units.at(index).value; });
    pooled.units[index].slow =
        std::ranges::all_of(repetitions, [&](const Result& one) { return one.units.at(index).slow; });
  }
}

/// A collective's other figures must agree with its pooled value.
void pool_collective(Result& pooled, const std::vector<Result>& repetitions) {
  for (std::size_t index = 0; index < pooled.links.size(); ++index)
    pooled.links[index].value = median_over(repetitions, [&](const Result& one) { return one.links.at(index).value; });
  const std::optional<double> first = pooled.secondary_metrics.get("busbw_gbps").number();
  if (!first) return;
  if (!pooled.links.empty()) pooled.value = median_over(pooled.links, &LinkResult::value);
  const double gain = pooled.value.value_or(0) / *first;
  for (const auto& [name, factor] : {std::pair{"busbw_gbps", gain}, {"algbw_gbps", gain}, {"time_us", 1 / gain}})
    pooled.secondary_metrics.set(name, pooled.secondary_metrics.get(name).number().value_or(0) * factor);
}

/// Keeps the first repetition's telemetry, but takes the worst case over all repetitions for the signs of trouble.
void pool_telemetry(Fields& pooled, const std::vector<Result>& repetitions) {
  std::set<std::string> reasons;
  std::uint64_t retakes = 0;
  for (const Result& one : repetitions) {
    const std::string listed = one.telemetry.get("throttle_reasons").to_string();
    for (const std::string_view reason : split(listed, ',')) {
      if (!reason.empty()) reasons.emplace(reason);
    }
    retakes += one.telemetry.get("retakes").count().value_or(0);
    for (const auto& [name, sign] : {std::pair{"throttled_clock_mhz", -1}, std::pair{"temperature_celsius", 1},
                                     std::pair{"memory_temperature_celsius", 1}, std::pair{"processes", 1}}) {
      const auto so_far = pooled.get(name).number();
      const auto here = one.telemetry.get(name).number();
      if (here && (!so_far || sign * *here > sign * *so_far)) pooled.set(name, one.telemetry.get(name));
    }
  }
  if (!reasons.empty()) pooled.set("throttle_reasons", join({reasons.begin(), reasons.end()}, ","));
  if (retakes != 0) pooled.set("retakes", retakes);
}

/// Only good repetitions are pooled, so there are no errors to add up.
void pool_memory_test(MemoryTest& pooled, std::span<const Result> later_repetitions) {
  const auto add = [](std::optional<std::uint64_t>& sum, const std::optional<std::uint64_t>& rise) {
    sum = sum && rise ? std::optional{*sum + *rise} : std::nullopt;
  };
  for (const Result& one : later_repetitions) {
    if (!one.memory_test) continue;
    pooled.passes += one.memory_test->passes;
    add(pooled.ecc_corrected, one.memory_test->ecc_corrected);
    add(pooled.ecc_uncorrected, one.memory_test->ecc_uncorrected);
  }
}

}  // namespace

void derive_figures(Result& result) {
  const Statistics stats = summarise(result.samples);
  result.stats = stats;
  result.value = stats.median;
  if (relative_spread(result.samples) > noisy_spread) result.add_flag(flag::noisy);
  if (!result.peak) return;
  result.percent_of_peak =
      result.metric.higher_is_better() ? 100 * stats.median / *result.peak : 100 * *result.peak / stats.median;
  // A peak on the chip is for the rated core clock, which a cool card exceeds a little.
  const Measures measures = result.traits ? result.traits->measures : Measures::memory_bandwidth;
  const bool is_on_chip =
      measures == Measures::arithmetic || measures == Measures::roofline || measures == Measures::other;
  const double slack = is_on_chip ? 1.03 : 1;
  if (result.metric.speed(stats.median) > slack * result.metric.speed(*result.peak)) result.add_flag(flag::above_peak);
}

Result pool_repetitions(std::vector<Result> repetitions) {
  for (Result& one : repetitions) {
    if (one.status != Status::ok) return std::move(one);
  }
  Result pooled = repetitions.front();
  pooled.samples.clear();
  pooled.timeline.clear();
  for (const Result& one : repetitions) {
    pooled.repetitions.push_back(median(one.samples));
    pooled.samples.insert(pooled.samples.end(), one.samples.begin(), one.samples.end());
    for (const std::string& name : one.flags) pooled.add_flag(name);
    const double earlier = pooled.timeline.empty() ? 0 : pooled.timeline.back().seconds;
    for (const TimelinePoint& point : one.timeline) pooled.timeline.emplace_back(point).seconds += earlier;
  }
  pool_parts(pooled, repetitions);
  pool_telemetry(pooled.telemetry, repetitions);
  if (pooled.memory_test) pool_memory_test(*pooled.memory_test, std::span{repetitions}.subspan(1));
  pooled.pass_seconds = median_over(repetitions, [](const Result& one) { return one.pass_seconds.value_or(0); });
  if (repetitions.size() == 1) return pooled;
  derive_figures(pooled);
  pool_collective(pooled, repetitions);
  return pooled;
}

std::vector<double> column_medians(const std::vector<std::vector<double>>& rows) {
  std::vector<double> medians;
  std::vector<double> column(rows.size());
  for (std::size_t index = 0; index < rows.front().size(); ++index) {
    std::ranges::transform(rows, column.begin(), [&](const std::vector<double>& row) { return row[index]; });
    medians.push_back(median(column));
  }
  return medians;
}

}  // namespace scratchmark
