#include "tools/results/run_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"
#include "tools/results/case_traits.hpp"
#include "tools/results/result_files.hpp"

namespace scratchmark {
namespace {

double spread_of(const Result& result) {
  const auto spread = [](const std::vector<double>& values) { return values.size() < 2 ? 0 : relative_spread(values); };
  // Another tool may give a standard deviation without the samples.
  if (result.samples.size() < 2 && result.stats) return result.stats->stddev / result.value.value_or(1);
  return std::max(spread(result.samples), spread(result.repetitions));
}

std::string tuning_of(const Fields& resolved) {
  const Value& row = resolved.get("tuning");
  if (row.is_null() && resolved.get("unroll").is_null()) return {};
  std::string text;
  for (const char* name : {"threads", "unroll", "hint"}) {
    const Value& value = resolved.get(name);
    if (!value.is_null()) text.append(text.empty() ? "" : " ").append(name).append("=").append(value.to_string());
  }
  if (!row.is_null()) text.append(" (").append(row.to_string()).append(")");
  return text;
}

std::optional<WeakestSegment> weakest_segment_of(const Result& result) {
  if (result.segments.size() < 2) return std::nullopt;
  std::vector<std::pair<double, const SegmentResult*>> speeds;
  speeds.reserve(result.segments.size());
  for (const SegmentResult& segment : result.segments) {
    // A shorter final segment is inherently slower.
    if (!segment.value || !is_possible_figure(*segment.value) || segment.size != result.segments.front().size) continue;
    speeds.emplace_back(result.metric.speed(*segment.value), &segment);
  }
  if (speeds.size() < 2) return std::nullopt;
  // The upper quartile, which stays healthy when half of the memory is slow.
  const auto usual = speeds.begin() + (std::ssize(speeds) * 3 / 4);
  std::ranges::nth_element(speeds, usual);
  const auto [speed, weakest] = std::ranges::min(speeds);
  return WeakestSegment{weakest->index, weakest->offset, speed / usual->first};
}

std::vector<std::uint64_t> slow_units_of(const Result& result) {
  std::vector<std::uint64_t> ids;
  for (const ComputeUnitResult& one : result.units) {
    if (one.slow) ids.push_back(one.id);
  }
  return ids;
}

/// A program's first launch of a kernel also loads it, so the slowest call is left out.
std::optional<Tail> mean_of_scopes(const Statistics& stats) {
  const auto count = static_cast<double>(stats.count);
  if (stats.count < 3) return std::nullopt;
  const double mean = ((stats.mean * count) - stats.max) / (count - 1);
  if (!is_possible_figure(mean)) return std::nullopt;
  const double squares = (stats.stddev * stats.stddev * (count - 1)) - ((stats.max - stats.mean) * (stats.max - mean));
  return Tail{Tail::Kind::mean, mean, std::sqrt(std::max(squares, 0.0) / (count - 2) / (count - 1)) / mean};
}

std::optional<Tail> tail_of(const Result& result, double spread) {
  if (traits_of(result).measures == Measures::scope) return result.stats ? mean_of_scopes(*result.stats) : std::nullopt;
  std::vector<double> worst_first;
  for (const TimelinePoint& point : result.timeline) {
    if (is_possible_figure(point.value)) worst_first.push_back(point.value);
  }
  if (worst_first.size() < 2) return std::nullopt;
  std::ranges::sort(worst_first);
  if (!result.metric.higher_is_better()) std::ranges::reverse(worst_first);
  return Tail{Tail::Kind::worst_stretch, worst_first.front(), spread, worst_first[worst_first.size() * 3 / 4]};
}

std::string throttle_reasons_of(const Result& result) {
  std::string reasons = to_lower(result.telemetry.get("throttle_reasons").to_string());
  for (const TimelinePoint& point : result.timeline) {
    const std::string in_round = to_lower(point.telemetry.get("throttle_reasons").to_string());
    for (const std::string_view reason : split(in_round, ',')) {
      if (reason.empty() || std::ranges::count(split(reasons, ','), reason) != 0) continue;
      reasons.append(reasons.empty() ? "" : ",").append(reason);
    }
  }
  return reasons;
}

/// A file from `tune` holds only the steps of its search. The one step that every search has is the launch shape that
/// it starts from.
bool is_starting_point_of_tune(const RunRecord& run, const Result& result) {
  return run.command.size() > 1 && run.command[1] == "tune" && result.resolved.get("current_choice") == Value{true};
}

/// Rewrites the step as the case that `run` measures, where the tuning table chooses the shape.
Result as_ordinary_case(Result step) {
  step.axes = without_axes(step.axes, {"threads", "unroll", "hint", "policy"});
  step.name = step.name.substr(0, step.name.find("/threads:"));
  return step;
}

}  // namespace

std::string describe(const WeakestSegment& segment) {
  return fmt::format("a slow segment: {} at {} has {:.0f}% of the others' speed", segment.index,
                     format_rounded_size(segment.offset), 100 * segment.share);
}

StoredCase stored_case_of(const Result& result) {
  return {0, result.name, result.benchmark, result.axes, result.metric, traits_of(result)};
}

Figure figure_of(const Result& result) {
  const Fields& resolved = result.resolved;
  const auto first_of = [&](std::string_view name) -> const Value& {
    const Value& value = resolved.get(name);
    return value.is_null() ? result.axes.get(name) : value;
  };
  const auto text_or = [](const Value& value, const char* usual) {
    return value.is_null() ? usual : value.to_string();
  };
  const bool* measured = std::get_if<bool>(&resolved.get("tuning_measured").storage());
  const std::optional<std::uint64_t> footprint = resolved.get("footprint").count();
  const double spread = spread_of(result);
  return {
      .status = result.wrong_data ? Status::failed : result.status,
      .value = result.value.value_or(0),
      .spread = spread,
      .flags = result.flags,
      .reason = result.reason.value_or(""),
      .footprint = footprint ? footprint : resolved.get("scratch").count(),
      .size = first_of("size").count(),
      .tuning = tuning_of(resolved),
      .tuning_measured = measured == nullptr ? std::nullopt : std::optional{*measured},
      .data = text_or(first_of("data"), "random"),
      .statistic = text_or(first_of("statistic"), "median"),
      .core_clock_mhz = result.telemetry.get("core_clock_mhz").number(),
      .memory_clock_mhz = result.telemetry.get("memory_clock_mhz").number(),
      .temperature_celsius = result.telemetry.get("temperature_celsius").number(),
      .throttle_reasons = throttle_reasons_of(result),
      .weakest_segment = weakest_segment_of(result),
      .slow_units = slow_units_of(result),
      .wrong_data = result.wrong_data,
      .floor =
          result.secondary_metrics.get(result.metric == metric::bandwidth ? "floor_gbps" : "floor_teraops").number(),
      .tail = tail_of(result, spread),
      .peak = result.peak,
      .per_watt = per_watt_of(result),
      .instruction = instruction_of(result),
      .ranks = resolved.get("ranks").count()};
}

bool Figure::has_flag(std::string_view name) const { return std::ranges::find(flags, name) != flags.end(); }

std::vector<std::string> slowdown_reasons_in(std::string_view throttle_reasons) {
  std::vector<std::string> reasons;
  for (const std::string_view reason : split(throttle_reasons, ',')) {
    if (reason == "thermal" || reason == "hardware-slowdown" || reason == "power-brake") reasons.emplace_back(reason);
  }
  return reasons;
}

bool may_show_a_fault(const Result& result) {
  // The health model's limits are this or lower.
  constexpr double min_share = 0.9;
  if (result.wrong_data || std::ranges::any_of(result.units, &ComputeUnitResult::slow)) return true;
  if (result.has_flag(flag::overheated) || !slowdown_reasons_in(throttle_reasons_of(result)).empty()) return true;
  if (const auto segment = weakest_segment_of(result); segment && segment->share < min_share) return true;
  const std::optional<Tail> tail = result.timeline.empty() ? std::nullopt : tail_of(result, 0);
  return tail && tail->value < min_share * tail->best;
}

std::string model_of(const DeviceRecord& device) {
  const std::string partition = device.properties.get("partition").to_string();
  return device.name.find(partition) == std::string::npos ? fmt::format("{} ({})", device.name, partition)
                                                          : device.name;
}

std::string source_tool_of(const DeviceRecord& device) { return device.properties.get("source_tool").to_string(); }

std::string model_and_source(const DeviceRecord& device) {
  const std::string tool = source_tool_of(device);
  return tool.empty() ? model_of(device) : fmt::format("{} (imported from {})", model_of(device), tool);
}

std::string card_key(const RunRecord& run, const DeviceRecord& device) {
  std::string identity = device.uuid.value_or("");
  // Ranks that each see one GPU all give it the same id.
  if (identity.empty())
    identity = join({run.host, id_in_run(device), device.properties.get("pci_address").to_string()}, " ");
  return to_lower(join({model_of(device), source_tool_of(device), identity}, "\n"));
}

std::string card_label(const CardRun& card) {
  std::string label = (card.run.host.empty() ? "" : card.run.host + ' ') + id_in_run(card.device);
  // CI runners in a pool often share a host name. A UUID prefix tells their cards apart.
  constexpr std::size_t prefix_length = std::string_view{"GPU-8ac8b00a"}.size();
  const std::string uuid = card.device.uuid.value_or("");
  return uuid.size() > prefix_length ? label + ' ' + uuid.substr(0, prefix_length) : label;
}

const CardRun& best_described(const CardRuns& runs) {
  const auto has_peak = [](const CardRun* run) { return run->device.peak_gbps.has_value(); };
  const auto found = std::ranges::find_if(runs.rbegin(), runs.rend(), has_peak);
  return found == runs.rend() ? *runs.back() : **found;
}

std::vector<CardRuns> group_runs(const CardRuns& runs, const std::function<std::string(const CardRun&)>& key_of) {
  std::unordered_map<std::string, std::size_t> indices;
  std::vector<CardRuns> groups;
  for (const CardRun* run : runs) {
    const auto [place, is_new] = indices.try_emplace(key_of(*run), groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(run);
  }
  for (CardRuns& group : groups) {
    std::ranges::stable_sort(group, {}, [](const CardRun* run) { return std::string_view{run->run.started}; });
  }
  return groups;
}

std::vector<CardRuns> group_by_card(const CardRuns& runs) {
  return group_runs(runs, [](const CardRun& card) { return card_key(card.run, card.device); });
}

RunSet::RunSet(const AxisSchema& schema, OtherUnit other_unit) : schema_{schema}, other_unit_{other_unit} {
  // A low load factor, since each hash collision is a cache miss.
  indices_.max_load_factor(0.25F);
}

StoredCase& RunSet::case_of(const Result& result, std::string key) {
  // Runs list their cases in the same order, so predicting the next one avoids most hash lookups, which miss the cache.
  if (next_index_ >= cases_.size() || cases_[next_index_].key != key) {
    const std::string_view kept = cases_.emplace_back(KeyedCase{std::move(key), {}}).key;
    const auto [place, is_new] = indices_.try_emplace(kept, cases_.size() - 1);
    next_index_ = place->second;
    if (is_new) {
      cases_.back().stored = {next_index_, result.name, result.benchmark, result.axes, {}, traits_of(result)};
    } else {
      cases_.pop_back();
    }
  }
  return cases_[next_index_++].stored;
}

const StoredCase* RunSet::find_case(const Result& result) const {
  const auto found = indices_.find(schema_.case_key(result.benchmark, result.axes));
  return found == indices_.end() ? nullptr : &cases_[found->second].stored;
}

void RunSet::add_figure(std::vector<Figure>& figures, const Result& result) {
  if (is_search_step(result.axes) && result.status != Status::failed) return;
  Figure& figure = figures.emplace_back(figure_of(result));
  const std::string& unit = result.metric.unit;
  StoredCase& stored = case_of(result, schema_.case_key(result.benchmark, result.axes));
  figure.stored_case = &stored;
  if (!figure.is_ok()) return;
  figure.rank = jobs_.add(result);
  if (stored.metric.unit.empty()) stored.metric = result.metric;
  if (stored.metric.unit == unit) return;
  if (other_unit_ == OtherUnit::refuse) {
    throw UsageError(fmt::format("its unit is {}, and other results of the case have {}", in_quotes(unit),
                                 in_quotes(stored.metric.unit)));
  }
  StoredCase& apart = case_of(result, schema_.case_key(result.benchmark, result.axes) + '\n' + unit);
  apart.metric = result.metric;
  figure.stored_case = &apart;
}

void RunSet::add_unselected(FiguresByDevice& figures, const Result& result) {
  if (is_search_step(result.axes) && !result.wrong_data) return;
  figures[result.device].emplace_back(figure_of(result)).stored_case =
      &unselected_cases_.emplace_back(stored_case_of(result));
}

void RunSet::add_runs(const std::filesystem::path& path, const ResultFile& file, std::size_t devices_in_run,
                      FiguresByDevice&& figures, FiguresByDevice&& unselected, const CollectiveScan& scan,
                      CardRuns& added) {
  std::unordered_map<std::string_view, std::vector<Finding>> checks;
  for (const Finding& finding : file.findings) {
    if (finding.kind == "check") checks[finding.device].push_back(finding);
  }
  for (const DeviceRecord& device : file.devices) {
    const auto found = figures.find(device.id);
    if (found != figures.end() && found->second.empty() && file.complete) continue;
    const bool complete = file.complete || device.properties.get("complete") == Value{true};
    CardRun& card = runs_.emplace_back(CardRun{path, run_of(file.run, device), device, complete, devices_in_run});
    if (found != figures.end()) card.figures = std::move(found->second);
    card.is_collective = scan.ran_only_collectives(card.run, device.id);
    card.checks = std::move(checks[device.id]);
    if (const auto hidden = unselected.find(device.id); hidden != unselected.end())
      card.unselected = std::move(hidden->second);
    added.push_back(&card);
  }
}

ResultFile RunSet::load_file(const std::filesystem::path& path, ResultFilter& filter, CardRuns& added,
                             NodeRuns& nodes) {
  CollectiveScan scan;
  FiguresByDevice figures;
  FiguresByDevice unselected;
  const DeviceRecord* device = nullptr;
  ResultFile file = reader_.read(path, [&](const ResultFile& header, const Result& result) {
    if (device == nullptr || device->id != result.device) device = header.find_device(result.device);
    scan.see(result);
    std::vector<Figure>& kept = figures[result.device];
    if (!filter.passes(header.run, *device, result)) {
      if (may_show_a_fault(result)) add_unselected(unselected, result);
      return;
    }
    if (kept.empty()) kept.reserve(reader_.results_in_file() / header.devices.size());
    if (is_starting_point_of_tune(header.run, result)) {
      add_figure(kept, as_ordinary_case(result));
    } else {
      add_figure(kept, result);
    }
  });
  // Otherwise a device without results, or in an incomplete run, would bypass --device and --host.
  ResultFile chosen = file;
  std::erase_if(chosen.devices, [&](const DeviceRecord& one) { return !filter.admits(file.run, one); });
  if (filter.keeps_empty_devices()) std::erase_if(figures, [](const auto& one) { return one.second.empty(); });
  add_runs(path, chosen, file.devices.size(), std::move(figures), std::move(unselected), scan, added);
  std::ranges::move(node_runs_of(path, file, scan), std::back_inserter(nodes));
  return file;
}

CardRuns RunSet::load(std::span<const std::string> paths, ResultFilter& filter) {
  CardRuns added;
  NodeRuns nodes;
  for (const std::filesystem::path& path : result_files_in(paths)) {
    // A run that ended before it opened a device must not vanish from a verdict.
    if (load_file(path, filter, added, nodes).devices.empty()) {
      throw UsageError(fmt::format("cannot use {}: it holds no device", in_quotes(path.native())));
    }
  }
  return added;
}

CardRuns RunSet::load(std::span<const std::string> paths, ResultFilter& filter, NodeRuns& nodes) {
  CardRuns added;
  for (const std::filesystem::path& path : result_files_in(paths)) {
    NodeRuns of_file;
    load_file(path, filter, added, of_file);
    for (NodeRun& node : of_file) {
      if (filter.admits_host(node.run.host)) nodes.push_back(std::move(node));
    }
  }
  return added;
}

CardRuns RunSet::add(const std::filesystem::path& path, const ResultFile& file, std::span<const Result> unselected) {
  FiguresByDevice figures;
  for (const Result& result : file.results) {
    try {
      add_figure(figures[result.device], result);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("cannot use {}: {}: {}", in_quotes(path.native()), result.name, error.what()));
    }
  }
  CardRuns added;
  FiguresByDevice hidden;
  for (const Result& result : unselected) add_unselected(hidden, result);
  add_runs(path, file, file.devices.size(), std::move(figures), std::move(hidden), CollectiveScan{file}, added);
  return added;
}

}  // namespace scratchmark
