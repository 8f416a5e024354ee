#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "tools/compare/side_by_side.hpp"
#include "tools/fleet/fleet_report.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/sections.hpp"

namespace scratchmark::report {
namespace {

constexpr std::size_t max_cases_drawn = 12;
constexpr std::size_t max_outliers_drawn = 100;
constexpr std::size_t max_problems_open = 10;
constexpr std::size_t max_problems_listed = 500;

/// The cases to draw. If there are too many, those with outliers come first, and then memory bandwidth.
std::vector<const PeerCase*> compared_cases(const PeerGroup& group) {
  std::vector<const PeerCase*> cases;
  for (const PeerCase& one : group.cases) {
    if (one.readings.size() > 1) cases.push_back(&one);
  }
  if (cases.size() <= max_cases_drawn) return cases;
  std::ranges::stable_sort(cases, {}, [](const PeerCase* one) {
    return std::pair{!one->readings.front().is_outlier, !one->stored_case->measures_memory_bandwidth()};
  });
  return cases;
}

Distribution distribution_of(const PeerCase& one, const std::string& name) {
  Distribution distribution{{one.from.empty() ? name : one.from + ' ' + name,
                             {},
                             figure_text(one.threshold.median.value) + ' ' + one.stored_case->metric.unit},
                            100 * one.limit};
  const auto outliers = static_cast<std::size_t>(std::ranges::count_if(one.readings, &PeerReading::is_outlier));
  // Subsample at evenly spaced ranks, which keeps the shape of the distribution.
  for (std::size_t rank = 0; rank < outliers; rank += 1 + (outliers / max_outliers_drawn)) {
    const PeerReading& slow = one.readings[rank];
    distribution.outliers.push_back(
        {100 * slow.gain, fmt::format("{}: {:+.1f}%", card_label(*slow.card), 100 * slow.gain)});
  }
  for (const PeerReading& reading : std::span{one.readings}.subspan(outliers)) {
    distribution.strip.percents.push_back(100 * reading.gain);
  }
  return distribution;
}

Html group_panel(const PeerGroup& group, const ReportData& data) {
  const auto model_runs = std::ranges::find(data.models, group.model, &ModelRuns::model);
  const std::string& label = model_runs == data.models.end() ? group.model : model_runs->label;
  std::vector<const PeerCase*> cases = compared_cases(group);
  std::string caption = "Beside each case is its median.";
  if (cases.size() > max_cases_drawn) {
    caption += fmt::format(" {} of {} cases.", max_cases_drawn, cases.size());
    cases.resize(max_cases_drawn);
  }
  std::vector<const StoredCase*> stored(cases.size());
  std::ranges::transform(cases, stored.begin(), &PeerCase::stored_case);
  std::vector<Distribution> distributions;
  for (const std::string& name : short_names(stored, data.schema))
    distributions.push_back(distribution_of(*cases[distributions.size()], name));
  return panel(fmt::format("{}: {}", label, counted(group.devices, "device")), caption,
               draw_distributions(distributions, "each device against the median; left is worse"));
}

Html problems_panel(const ReportData& data) {
  Table first = fleet_problems_table(data.fleet, data.schema, false);
  const std::size_t problems = first.rows.size();
  if (problems == 0) return {};
  Table others = first;
  first.rows.resize(std::min(problems, max_problems_open));
  others.rows.resize(std::min(problems, max_problems_listed));
  others.rows.erase(others.rows.begin(), others.rows.begin() + std::ssize(first.rows));
  const Html more = others.rows.empty() ? Html{} : folded(fmt::format("{} more", others.rows.size()), table(others));
  return panel(counted(problems, data.fleet.pair_matrices.empty() ? "device" : "problem") + " to look at",
               problems > max_problems_listed ? "'scratchmark fleet --all' lists them all." : "", table(first) + more);
}

}  // namespace

Html fleet_section(const ReportData& data) {
  Html panels;
  for (const PeerGroup& group : data.fleet.groups) panels += group_panel(group, data);
  if (panels.empty()) return {};
  return section("The fleet: is any device behind?",
                 "Each device is compared with the others of its model. Beyond the dashed line, which allows 2% or the "
                 "spread of the healthy devices, it is an outlier and is drawn in orange. A dot at the edge may lie "
                 "farther out.",
                 element("div.stack", panels + problems_panel(data)));
}

}  // namespace scratchmark::report
