#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/text.hpp"
#include "tools/report/curves.hpp"
#include "tools/report/pair_map.hpp"
#include "tools/report/sections.hpp"

namespace scratchmark::report {
namespace {

constexpr std::size_t max_maps = 4;
constexpr std::size_t max_suspects_listed = 15;

Html suspects_panel(const Fleet& fleet) {
  Table suspects{{"verdict", "suspect", "", "slow pairs", "typical", "expected", "unit"}};
  std::size_t count = 0;
  for (const FleetEntry& entry : fleet.entries) {
    if (!entry.link || ++count > max_suspects_listed) continue;
    const Blame& blame = entry.link->blame;
    suspects.rows.push_back({{to_string(entry.verdict)},
                             {to_string(blame.suspect)},
                             {entry.subject},
                             {blame.within.slow + blame.between.slow},
                             {blame.typical.value, figure_text(blame.typical.value)},
                             {blame.typical.expected, figure_text(blame.typical.expected)},
                             {entry.link->stored_case->metric.unit}});
  }
  if (count == 0) return {};
  return panel("What the slow pairs have in common",
               count > max_suspects_listed ? fmt::format("'scratchmark fleet' lists all {}.", count) : "",
               table(suspects));
}

/// For each size, the latest figure of each rank, by host and device.
using Readings = std::map<double, std::map<std::string, std::pair<std::string_view, double>>>;

struct CurveKey {
  bool is_imported = false;
  std::string model;
  std::uint64_t ranks = 0;
  std::size_t hosts = 0;

  auto operator<=>(const CurveKey&) const = default;  // NOLINT(modernize-use-nullptr): a false finding on <=>
};

std::string name_of(const CurveKey& key) {
  if (key.is_imported) return key.model;
  return fmt::format("{} x {}{}", key.ranks, key.model, key.hosts > 1 ? fmt::format(" on {} hosts", key.hosts) : "");
}

/// Jobs of different sizes get a curve each, since they cross different links.
std::map<std::string, std::map<CurveKey, Readings>> readings_by_test(const ReportData& data) {
  std::map<const CollectiveJob*, std::set<std::string_view>> hosts;
  std::vector<std::tuple<const ModelRuns*, const CardRun*, const Figure*>> figures;
  for (const ModelRuns& model_runs : data.models) {
    for (const CardRun* card : model_runs.cards) {
      for (const Figure& figure : card->figures) {
        if (!figure.is_ok() || !figure.size || figure.stored_case->benchmark != collective_benchmark_name) continue;
        if (figure.rank != nullptr) hosts[figure.rank->job].insert(card->run.host);
        figures.emplace_back(&model_runs, card, &figure);
      }
    }
  }
  std::map<std::string, std::map<CurveKey, Readings>> tests;
  for (const auto& [model_runs, card, figure] : figures) {
    const CurveKey key{model_runs->is_imported(), model_runs->label, figure->ranks.value_or(0),
                       figure->rank == nullptr ? 0 : hosts[figure->rank->job].size()};
    Readings& readings = tests[figure->stored_case->axes.get("test").to_string()][key];
    auto& latest = readings[static_cast<double>(figure->size.value_or(0))][place_key(card->run, card->device)];
    if (card->run.started >= latest.first) latest = {card->run.started, figure->value};
  }
  return tests;
}

Curve curve_of(const CurveKey& key, const Readings& readings) {
  Curve curve{name_of(key)};
  for (const auto& [size, by_device] : readings) {
    std::vector<double> values;
    values.reserve(by_device.size());
    for (const auto& [device, latest] : by_device) values.push_back(latest.second);
    curve.points.push_back({size, median(values)});
  }
  return curve;
}

Html curves_panel(const std::string& test, const std::map<CurveKey, Readings>& curves) {
  LineChart chart{.x = Quantity::size, .x_title = "size", .y_title = "bus GB/s"};
  for (const auto& [key, readings] : curves) {
    if (chart.curves.size() < max_curves) chart.curves.push_back(curve_of(key, readings));
  }
  std::vector<std::string> ends;
  for (const Curve& curve : chart.curves) {
    const Point last = curve.points.back();
    ends.push_back(fmt::format("{}: {} GB/s at {}.", curve.name, figure_text(last.y),
                               format_rounded_size(static_cast<std::uint64_t>(std::min(last.x, 0x1p53)))));
  }
  if (curves.size() > max_curves) ends.push_back(fmt::format("{} of {} curves.", max_curves, curves.size()));
  const std::string title = test == "pairs" ? "pairs: the median of all ranks" : test;
  const Html drawing = draw(chart);
  if (!drawing.empty()) return panel(title, join(ends, " "), drawing);
  // One size makes no curve, and the matrix shows the pairs.
  return test == "pairs" ? Html{} : panel(title, "", element("p.note", join(ends, " ")));
}

}  // namespace

Html pairs_section(const ReportData& data) {
  Html panels;
  const std::vector<PairMatrix>& matrices = data.fleet.pair_matrices;
  for (const PairMatrix& matrix : std::span{matrices}.first(std::min(matrices.size(), max_maps))) {
    const StoredCase& stored = *matrix.stored_case;
    const auto [drawing, caption] = draw_pair_map(matrix);
    const std::string size = format_rounded_size(stored.axes.get("size").count().value_or(0));
    panels += panel(fmt::format("{} between ranks, at {}", stored.metric.unit, size), caption, drawing);
  }
  if (panels.empty()) return {};
  return section("Is every link healthy?",
                 "Each pair is compared with pairs of its kind. A slow link is one orange cell on each side of the "
                 "diagonal, and a slow GPU or node is a cross.",
                 element("div.grid", panels + suspects_panel(data.fleet)));
}

Html collective_section(const ReportData& data) {
  Html panels;
  for (const auto& [test, curves] : readings_by_test(data)) panels += curves_panel(test, curves);
  return section("Collectives against size",
                 "Bus bandwidth allows for the number of ranks, so that jobs of different sizes can be compared. Small "
                 "messages are limited by latency.",
                 panels.empty() ? panels : element("div.grid", panels));
}

}  // namespace scratchmark::report
