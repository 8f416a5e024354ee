#include "tools/measure/check/floors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "common/units.hpp"
#include "tools/health/expected_values.hpp"
#include "tools/health/gate_options.hpp"
#include "tools/measure/run/device_choice.hpp"
#include "tools/results/case_traits.hpp"
#include "tools/results/figure_label.hpp"

namespace scratchmark::check {
namespace {

/// Wider than compare's, since a false alarm takes a node out of service and the baseline is often another card's.
constexpr double default_max_drop = 0.05;
/// A floor below this fraction of the peak would pass any working device, so its unit is probably mistyped.
constexpr double min_share_of_peak = 0.01;
/// The plausibility limit if the peak is unknown: over ten times the fastest existing memory.
constexpr double max_plausible_memory_gbps = 100'000;

/// Several times the fastest existing host link.
constexpr double max_plausible_link_gbps = 2'000;

/// The first three always run.
constexpr std::array<std::string_view, 6> known_tests{"read", "write", "copy", "triad", "to-device", "to-host"};
constexpr std::size_t usual_tests = 3;

Threshold floor_at(double gbps) { return {.source = "--min", .median = {gbps}, .is_floor = true}; }

}  // namespace

std::string test_of(const Result& result) {
  const Traits traits = traits_of(result);
  return traits.measures == Measures::arithmetic ? traits.operation : figure_label(result);
}

bool is_link_test(std::string_view test) { return test.starts_with("to-"); }

Floors::Floors(const Options& options, const AxisSchema& schema) : waivers_{waivers_of(options)}, runs_{schema} {
  const double max_drop = options.parsed("max-drop", parse_max_drop).value_or(default_max_drop);
  for (const std::string& list : options.all("min")) {
    try {
      for (const std::string_view item : split(list, ',')) add_minimum(item);
    } catch (const UsageError& error) {
      throw UsageError(std::string{"--min: "} + error.what());
    }
  }
  const std::vector<std::string> paths = options.all("baseline");
  if (paths.empty() && options.text("max-drop")) throw UsageError("--max-drop needs a --baseline to drop from");
  if (paths.empty()) return;
  ResultFilter everything{Options{}, schema};
  stored_.cards = runs_.load(paths, everything, stored_.nodes);
  if (stored_.cards.empty())
    throw UsageError(fmt::format("the baseline {} holds no results", in_quotes(paths.front())));
  baseline_.emplace(stored_, max_drop);
}

void Floors::add_minimum(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '=');
  const std::string test = to_lower(parts.front());
  if (parts.size() != 2 || std::ranges::count(known_tests, test) == 0) {
    throw UsageError(fmt::format(
        "{} is not TEST=RATE, such as copy=2900GB/s; the tests are read, write, copy, triad, to-device and to-host",
        in_quotes(text)));
  }
  const std::string_view rate = parts.back();
  if (to_number(rate)) throw UsageError(fmt::format("{} has no unit: write {}={}GB/s", in_quotes(text), test, rate));
  const bool is_share = rate.ends_with('%');
  const Minimum minimum{std::string{text}, is_share ? parse_percent(rate) : parse_bandwidth(rate), is_share};
  if (!minimums_.try_emplace(test, minimum).second) throw UsageError(test + " has two floors");
}

std::vector<std::string> Floors::tests() const {
  std::vector<std::string> tests{known_tests.begin(), known_tests.begin() + usual_tests};
  for (const std::string_view test : std::span{known_tests}.subspan(usual_tests)) {
    if (minimums_.contains(std::string{test})) tests.emplace_back(test);
  }
  return tests;
}

std::vector<std::vector<Threshold>> Floors::thresholds_for(const RunRecord& run, const DeviceRecord& device,
                                                           std::span<const Result> planned) const {
  const AxisSchema& schema = runs_.schema();
  const std::optional<Reference> baseline = from_baseline(run, device);
  std::vector<std::vector<Threshold>> all;
  bool has_a_use = !baseline;
  for (const Result& result : planned) {
    std::vector<Threshold>& thresholds = all.emplace_back();
    if (auto given = from_minimum(device, test_of(result))) thresholds.push_back(*given);
    Figure figure = figure_of(result);
    figure.stored_case = runs_.find_case(result);
    if (auto stored =
            baseline && figure.stored_case != nullptr ? baseline->threshold_for({&figure, nullptr}) : std::nullopt) {
      if (is_arithmetic(traits_of(result))) stored->max_drop = std::max(stored->max_drop, margin_of_arithmetic);
      // Healthy cards' links differ by this much.
      if (traits_of(result).is_link()) stored->max_drop = std::max(stored->max_drop, max_excused_drop);
      thresholds.push_back(distrust_if_slow(*stored, run, device));
    }
    has_a_use = has_a_use || !thresholds.empty();
    if (!thresholds.empty() || waivers_.has("expected")) continue;
    const StoredCase own = stored_case_of(result);
    figure.stored_case = &own;
    if (auto expected = expected_threshold(figure, device, schema)) thresholds.push_back(*expected);
  }
  if (!has_a_use) {
    throw UsageError(fmt::format("the baseline has no figure for {}: make one with 'scratchmark check -o FILE'",
                                 planned.front().name));
  }
  return all;
}

Threshold Floors::distrust_if_slow(Threshold stored, const RunRecord& run, const DeviceRecord& device) const {
  if (!baseline_) return stored;
  const CardRun& nearest = baseline_->nearest_run({.path = {}, .run = run, .device = device});
  const std::optional<Threshold> expected =
      expected_reference(nearest, runs_.schema(), waivers_).threshold_for({stored.example, &nearest});
  if (expected && stored.median.value < expected->floor_for(*stored.example)) {
    stored.unreliable_because =
        "the baseline is far below the expected value: measure a new one (if intended: --waive expected)";
  }
  return stored;
}

std::vector<HardwareConfig> Floors::configs_for(const RunRecord& run, const DeviceRecord& device) const {
  if (const std::optional<Reference> baseline = from_baseline(run, device)) return baseline->configs;
  return {expected_config(device)};
}

std::size_t Floors::gpus_for(const RunRecord& run, std::vector<DeviceRecord> devices) const {
  if (!baseline_ || waivers_.has("devices")) return 0;
  NodeRuns runs = node_runs_of({}, {.run = run, .devices = std::move(devices)});
  // The check measures every GPU that it sees.
  if (!has_visible_devices_variable()) runs.front().gpus_visible = std::max<std::size_t>(runs.front().gpus.size(), 1);
  return baseline_->gpus_for(nodes_of(runs).begin()->second).gpus;
}

std::optional<Threshold> Floors::from_minimum(const DeviceRecord& device, const std::string& test) const {
  const auto found = minimums_.find(test);
  if (found == minimums_.end()) return std::nullopt;
  const Minimum& minimum = found->second;
  const auto refusal = [&](const std::string& why) {
    return UsageError(
        fmt::format("--min {} is implausible for {} ({}): {}", minimum.written, device.id, device.name, why));
  };
  if (is_link_test(test)) {
    if (device.backend == "host") throw refusal("it has no link to a host");
    if (minimum.is_share_of_peak) throw refusal("the peak is that of its memory, so give the link a rate");
    if (minimum.amount > max_plausible_link_gbps) throw refusal("no link is that fast");
    return floor_at(minimum.amount);
  }
  if (!device.peak_gbps) {
    if (minimum.is_share_of_peak) throw refusal("its peak is not known, so give a rate or --peak");
    if (minimum.amount > max_plausible_memory_gbps) throw refusal("no memory is that fast");
    return floor_at(minimum.amount);
  }
  const double peak = *device.peak_gbps;
  const double gbps = minimum.amount * (minimum.is_share_of_peak ? peak : 1);
  if (gbps >= peak) throw refusal(fmt::format("it is not below the peak of {:.0f} GB/s", peak));
  if (gbps < min_share_of_peak * peak) throw refusal(fmt::format("it is under 1% of the peak of {:.0f} GB/s", peak));
  return floor_at(gbps);
}

std::optional<Reference> Floors::from_baseline(const RunRecord& run, const DeviceRecord& device) const {
  if (!baseline_) return std::nullopt;
  if (!baseline_->has_model_of(device)) {
    throw UsageError(fmt::format("{} is {}, and the baseline is from {}", device.id, in_quotes(model_of(device)),
                                 join_truncated(baseline_->models(), 3)));
  }
  return baseline_->reference_for(run, device);
}

}  // namespace scratchmark::check
