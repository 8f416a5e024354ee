#include "tools/export/result_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <unordered_map>

#include "benchmarks/core/launch_axes.hpp"
#include "common/text.hpp"
#include "tools/health/evidence_report.hpp"
#include "tools/health/file_health.hpp"
#include "tools/results/arithmetic.hpp"
#include "tools/results/flag_meanings.hpp"
#include "tools/results/memory_test_text.hpp"
#include "tools/results/result_views.hpp"

namespace scratchmark {
namespace {

using Results = std::vector<const Result*>;

/// The axes as the name spells them, which leaves out those that are "auto".
Fields spelled_axes(const Result& result) {
  Fields axes;
  for (const std::string_view part : split(result.name, '/')) {
    const std::size_t colon = part.find(':');
    if (colon != std::string_view::npos) axes.set(part.substr(0, colon), part.substr(colon + 1));
  }
  return axes;
}

/// An axis is a column if two cases differ in it. The others go in the heading.
std::vector<std::string> varying_axes(const Results& results, const std::vector<Fields>& spelled, Fields& constant) {
  std::vector<std::string> varying;
  Fields first_values;
  for (std::size_t index = 0; index < results.size(); ++index) {
    for (const auto& [axis, value] : results[index]->axes) {
      if (!first_values.contains(axis)) first_values.set(axis, value);
      if (first_values.get(axis) != value && std::ranges::count(varying, axis) == 0) varying.push_back(axis);
    }
    constant.merge(spelled[index]);
  }
  std::vector<std::string> columns;
  Fields heading;
  for (const auto& [axis, value] : first_values) {
    if (std::ranges::count(varying, axis) != 0) {
      columns.push_back(axis);
    } else if (constant.contains(axis)) {
      heading.set(axis, constant.get(axis));
    }
  }
  constant = std::move(heading);
  return columns;
}

/// The worst and the best segment or compute unit, as "3071.5 (#12)".
template <class Part>
std::pair<Cell, Cell> extremes(std::vector<Part> parts, const Result& result, std::uint64_t Part::* number,
                               int decimals) {
  const auto figure = [](const Part& part) { return std::optional<double>{part.value}; };
  std::erase_if(parts, [&](const Part& part) { return !figure(part); });
  if (parts.size() < 2) return {};
  auto [worst, best] = std::ranges::minmax(parts, {}, figure);
  if (!result.metric.higher_is_better()) std::swap(worst, best);
  const auto cell = [&](const Part& part) {
    return Cell{figure(part), fmt::format("{:.{}f} #{:<2}", figure(part).value_or(0), decimals, part.*number)};
  };
  return {cell(worst), cell(best)};
}

std::vector<Cell> figures_of(const Result& result) {
  const int decimals = decimals_for(result.value.value_or(0));
  const auto statistic = [&](double Statistics::* field) {
    return result.stats ? rounded((*result.stats).*field, decimals) : Cell{};
  };
  const auto [slowest_segment, fastest_segment] = extremes(
      result.units.empty() ? result.segments : std::vector<SegmentResult>{}, result, &SegmentResult::index, decimals);
  const auto [slowest_unit, fastest_unit] = extremes(result.units, result, &ComputeUnitResult::id, decimals);
  const auto significant = [](std::optional<double> figure) {
    return rounded(figure, decimals_for(figure.value_or(0)));
  };
  const std::string notes = notes_of(result);
  return {rounded(result.value, decimals),
          {result.value ? result.metric.unit : ""},
          rounded(result.percent_of_peak, 1),
          rounded(operations_per_unit_clock_of(result), 1),
          significant(is_arithmetic_rate(result.metric) ? per_watt_of(result) : std::nullopt),
          significant(secondary_figure(result, "gbps")),
          significant(secondary_figure(result, "teraops")),
          significant(secondary_figure(result, "operations_per_byte")),
          significant(secondary_figure(result, "algbw_gbps")),
          significant(secondary_figure(result, "time_us")),
          statistic(&Statistics::min),
          statistic(&Statistics::max),
          statistic(&Statistics::mean),
          result.stats ? rounded(result.stats->variance, 2) : Cell{},
          slowest_segment,
          fastest_segment,
          slowest_unit,
          fastest_unit,
          rounded(result.secondary_metrics.get("load_gbps").number(), 1),
          {instruction_of(result)},
          {notes}};
}

void write_group(std::ostream& out, const Results& results, TableFormat format) {
  std::vector<Fields> spelled;
  for (const Result* result : results) spelled.push_back(spelled_axes(*result));
  Fields constant;
  const std::vector<std::string> axes = varying_axes(results, spelled, constant);

  std::string heading = results.front()->benchmark;
  for (const auto& [axis, value] : constant) heading += fmt::format(" {}={}", axis, value.to_string());
  if (const std::vector<SegmentResult>& segments = results.front()->segments;
      !segments.empty() &&
      std::ranges::all_of(results, [&](const Result* one) { return one->segments.size() == segments.size(); })) {
    heading += fmt::format(" ({})", counted(segments.size(), "segment"));
  }

  Table table{axes};
  for (const char* column : {"median",
                             "unit",
                             "% peak",
                             "op/unit/clock",
                             "per watt",
                             "GB/s",
                             "TOP/s",
                             "op/byte",
                             "algbw GB/s",
                             "time us",
                             "min",
                             "max",
                             "mean",
                             "variance",
                             "slowest segment",
                             "fastest segment",
                             "slowest unit",
                             "fastest unit",
                             "load GB/s",
                             "instruction",
                             "notes"}) {
    table.columns.emplace_back(column);
  }
  for (std::size_t index = 0; index < results.size(); ++index) {
    std::vector<Cell>& row = table.rows.emplace_back();
    for (const std::string& axis : axes)
      row.push_back({results[index]->axes.get(axis), spelled[index].get(axis).to_string()});
    std::ranges::move(figures_of(*results[index]), std::back_inserter(row));
  }
  table.drop_empty_columns();
  write_line(out, "", format);
  write_line(out, heading, format);
  write_table(out, table, format);
  for (const Result* result : results) {
    if (result->memory_test) write_line(out, "", format);
    for (const std::string& line : describe_memory_test(*result)) write_line(out, line, format);
  }
  // The other flags are about the run. This one is about the program, and no rerun clears it.
  if (std::ranges::any_of(results, [](const Result* one) { return one->has_flag(flag::slower_instruction); })) {
    write_line(out, "", format);
    write_line(out, fmt::format("{}: {}.", flag::slower_instruction, meaning_of_flag(flag::slower_instruction)),
               format);
  }
}

std::vector<Results> by_benchmark(const Results& results) {
  std::vector<Results> groups;
  for (const Result* result : results) {
    if (result->axes.get("policy") == Value{policy::candidate} && result->status != Status::failed) continue;
    const auto group =
        std::ranges::find(groups, result->benchmark, [](const Results& one) { return one.front()->benchmark; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(result);
  }
  return groups;
}

void write_findings(std::ostream& out, const std::vector<const Finding*>& findings, TableFormat format) {
  if (!findings.empty()) write_line(out, "", format);
  for (const Finding* finding : findings) write_line(out, finding->text, format);
}

void write_health(std::ostream& out, const DeviceHealth& health, TableFormat format) {
  std::vector<Evidence> evidence = health.evidence;
  std::erase_if(evidence, is_shown_with_results);
  std::vector<std::string> lines = describe_briefly(evidence);
  if (const std::string against_expected = describe_against_expected(health); !against_expected.empty())
    lines.insert(lines.begin(), against_expected);
  if (!health.unseen.empty()) lines.push_back(describe_unseen({health.unseen.begin(), health.unseen.end()}));
  if (!lines.empty()) write_line(out, "", format);
  for (const std::string& line : lines) write_line(out, line, format);
}

}  // namespace

std::string device_heading(const DeviceRecord& device) {
  return fmt::format("{} {}{}", device.id, device.name,
                     device.peak_gbps ? fmt::format(", peak {:.0f} GB/s", *device.peak_gbps) : "");
}

void write_summary(std::ostream& out, const ResultFile& file, TableFormat format) {
  std::unordered_map<std::string_view, Results> results;
  for (const Result& result : file.results) results[result.device].push_back(&result);
  std::unordered_map<std::string_view, std::vector<const Finding*>> findings;
  for (const Finding& finding : file.findings) findings[finding.device].push_back(&finding);
  const FileHealth health{file};
  for (const DeviceRecord& device : file.devices) {
    if (&device != &file.devices.front()) write_line(out, "", format);
    write_line(out, device_heading(device), format);
    for (const Results& group : by_benchmark(results[device.id])) write_group(out, group, format);
    write_findings(out, findings[device.id], format);
    write_health(out, health.of(device), format);
  }
  write_findings(out, findings["all"], format);
  if (file.complete && !file.results.empty()) return;
  if (!file.devices.empty() || !file.findings.empty()) write_line(out, "", format);
  write_line(out, file.complete ? "The run has no results." : "The run is incomplete.", format);
}

}  // namespace scratchmark
