#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/axis.hpp"
#include "common/text.hpp"
#include "tools/report/curves.hpp"
#include "tools/report/sections.hpp"

namespace scratchmark::report {
namespace {

constexpr std::size_t max_panels = 24;

/// Series of one benchmark and unit along one axis, which can share a chart.
struct Sweep {
  std::string axis;
  std::vector<Series> series;

  [[nodiscard]] const Result& first() const { return *series.front().front().result; }
};

std::vector<std::string> numeric_axes(const ModelRuns& model_runs) {
  std::vector<std::string> axes;
  for (const ResultRef& one : model_runs.refs) {
    for (const auto& [axis, value] : one.result->axes) {
      if (value.number() && std::ranges::count(axes, axis) == 0) axes.push_back(axis);
    }
  }
  return axes;
}

double highest_of(const Series& series) {
  return std::ranges::max(series, {}, [](const ResultRef& one) { return one.result->value; }).result->value.value_or(0);
}

/// A curve that is far higher than another would flatten it.
bool has_room_for(const Sweep& sweep, const Series& series) {
  constexpr double widest_ratio = 20;
  const Result& first = *series.front().result;
  const double ratio = highest_of(series) / highest_of(sweep.series.front());
  return sweep.first().benchmark == first.benchmark && sweep.first().metric.unit == first.metric.unit &&
         sweep.series.size() < max_curves && ratio <= widest_ratio && ratio >= 1 / widest_ratio;
}

/// An import holds its sums of floats twice: as the log has them, and as cases of our benchmark.
bool is_drawn_as_collective(const Result& result, const ModelRuns& model_runs) {
  const auto is_collective = [](const ResultRef& one) { return one.result->benchmark == collective_benchmark_name; };
  const std::string operation = result.axes.get("op").to_string();
  return result.benchmark == collective_benchmark_name ||
         (result.benchmark == "nccl" && result.metric == metric::bandwidth &&
          result.axes.get("place") == Value{"out"} && result.axes.get("type") == Value{"float"} &&
          (operation.empty() || operation == "sum") && std::ranges::any_of(model_runs.refs, is_collective));
}

std::vector<Sweep> sweeps_of(const ModelRuns& model_runs, const AxisSchema& schema) {
  std::vector<Sweep> all;
  for (const std::string& axis : numeric_axes(model_runs)) {
    const std::vector<Series> drawn = series_with_own_section(model_runs, axis, schema);
    std::vector<Sweep> sweeps;
    for (Series& series : series_along(model_runs.refs, axis, schema)) {
      const Result* first = series.front().result;
      if (std::ranges::count(drawn, first, [](const Series& one) { return one.front().result; }) != 0) continue;
      if (is_drawn_as_collective(*first, model_runs)) continue;
      const auto found = std::ranges::find_if(sweeps, [&](const Sweep& one) { return has_room_for(one, series); });
      (found == sweeps.end() ? sweeps.emplace_back(Sweep{axis, {}}) : *found).series.push_back(std::move(series));
    }
    std::ranges::move(sweeps, std::back_inserter(all));
  }
  return all;
}

/// Logarithmic for sizes, and for counts that grow by a factor rather than by a step.
Quantity quantity_of(const Sweep& sweep, const std::vector<Curve>& curves, const AxisSchema& schema) {
  std::set<double> values;
  for (const Curve& curve : curves) {
    for (const Point& point : curve.points) values.insert(point.x);
  }
  if (std::ranges::any_of(values, [](double x) { return x < 0 || x != std::floor(x); })) return Quantity::figure;
  const double lowest = *values.begin();
  const double highest = *values.rbegin();
  if (lowest < 1 || highest < 2 * lowest) return Quantity::whole_number;
  const Axis* known = schema.find(sweep.first().benchmark, sweep.axis);
  // An imported benchmark has no declared axes.
  if (known == nullptr ? sweep.axis == "size" : known->type == AxisType::size) return Quantity::size;
  const double middle = *std::next(values.begin(), std::ssize(values) / 2);
  return values.size() > 2 && middle - lowest < 0.45 * (highest - lowest) ? Quantity::doubling : Quantity::whole_number;
}

/// Lists the axis values that the curves share and their names omit, and the flags of their points.
std::string caption_of(const Sweep& sweep, const AxisSchema& schema) {
  std::vector<std::string> shared;
  for (const Fields::Field& axis : sweep.first().axes) {
    const auto has_it = [&](const Series& one) { return one.front().result->axes.get(axis.first) == axis.second; };
    if (axis.first != sweep.axis && axis.second != Value{automatic} && std::ranges::all_of(sweep.series, has_it))
      shared.push_back(axis.first + '=' + schema.spell(sweep.first().benchmark, axis.first, axis.second));
  }
  std::map<std::string, std::size_t> flags;
  for (const Series& series : sweep.series) {
    for (const ResultRef& one : series) {
      for (const std::string& name : one.result->flags) ++flags[name];
    }
  }
  std::string caption = shared.empty() ? "" : "With " + join(shared, ", ") + '.';
  for (const auto& [name, count] : flags) caption += fmt::format(" Flagged {}: {}.", name, counted(count, "point"));
  return std::string{trim(caption)};
}

Html sweep_panel(const ModelRuns& model_runs, const Sweep& sweep, const AxisSchema& schema) {
  LineChart chart{.x_title = sweep.axis,
                  .y_title = sweep.first().metric.unit,
                  .curves = curves_of(sweep.series, sweep.axis, schema)};
  chart.x = quantity_of(sweep, chart.curves, schema);
  return panel(fmt::format("{}: {} against {}", model_runs.label, sweep.first().benchmark, sweep.axis),
               caption_of(sweep, schema), draw(chart));
}

}  // namespace

Html sweep_section(const ReportData& data) {
  // Ordered so that the same sweep of several devices appears side by side.
  std::map<std::tuple<std::string, std::string, std::size_t>, Html> by_sweep;
  std::size_t left_out = 0;
  for (const ModelRuns& model_runs : data.models) {
    const std::vector<Sweep> sweeps = sweeps_of(model_runs, data.schema);
    std::map<std::pair<std::string, std::string>, std::size_t> counts;
    std::vector<std::pair<std::size_t, const Sweep*>> ranked;
    ranked.reserve(sweeps.size());
    for (const Sweep& sweep : sweeps) ranked.emplace_back(counts[{sweep.first().benchmark, sweep.axis}]++, &sweep);
    // Each axis gets its first chart before any gets a second.
    std::ranges::stable_sort(ranked, {}, [](const auto& one) { return one.first; });
    ranked.resize(std::min(ranked.size(), max_panels));
    left_out += sweeps.size() - ranked.size();
    for (const auto& [rank, sweep] : ranked)
      by_sweep[{sweep->first().benchmark, sweep->axis, rank}] += sweep_panel(model_runs, *sweep, data.schema);
  }
  Html panels;
  for (const auto& [sweep, drawn] : by_sweep) panels += drawn;
  std::string introduction = "Each curve follows one axis, with all others held fixed.";
  if (left_out != 0) introduction += fmt::format(" Filter with -b or -a to see {}.", counted(left_out, "more chart"));
  return section("Sweeps", introduction, panels.empty() ? panels : element("div.grid", panels));
}

}  // namespace scratchmark::report
