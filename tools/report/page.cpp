#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/text.hpp"
#include "tools/health/changes.hpp"
#include "tools/report/sections.hpp"
#include "tools/report/style.hpp"
#include "tools/results/result_views.hpp"

namespace scratchmark::report {
namespace {

constexpr std::size_t max_figures_listed = 1000;

constexpr auto settings =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"architecture", "Architecture"},
                                                                  {"compute_units", "Compute units"},
                                                                  {"memory_clock_mhz", "Memory clock (MHz)"},
                                                                  {"memory_bus_bits", "Memory bus (bits)"},
                                                                  {"peak_source", "Peak taken from"},
                                                                  {"ecc", "ECC"},
                                                                  {"partition", "Partition"},
                                                                  {"power_limit_watts", "Power limit (W)"},
                                                                  {"pcie_generation_max", "PCIe generation"},
                                                                  {"pcie_width", "PCIe lanes"},
                                                                  {"driver_version", "Driver"},
                                                                  {"runtime_version", "Runtime"}});

/// The distinct texts that the runs give, for a cell or a line.
template <class Runs, class Describe>
std::set<std::string> distinct(const Runs& runs, const Describe& describe) {
  std::set<std::string> texts;
  for (const auto& run : runs) texts.insert(describe(run));
  texts.erase("");
  return texts;
}

Table settings_table(const ReportData& data) {
  Table table{{""}};
  for (const ModelRuns& model_runs : data.models) table.columns.push_back(model_runs.label);
  const auto add = [&](std::string_view name, const std::function<std::string(const CardRun*)>& describe) {
    std::vector<Cell> row{{name}};
    bool known = false;
    for (const ModelRuns& model_runs : data.models) {
      const std::set<std::string> texts = distinct(model_runs.cards, describe);
      known = known || !texts.empty();
      row.push_back({join_truncated({texts.begin(), texts.end()}, 3)});
    }
    if (known) table.rows.push_back(std::move(row));
  };
  for (const auto& [field, name] : settings) {
    add(name, [wanted = field](const CardRun* card) {
      const Value& value = card->device.properties.get(wanted);
      return value.is_null() ? "" : describe_setting(value);
    });
  }
  add("Host", [](const CardRun* card) { return card->run.host; });
  add("Measured with", [](const CardRun* card) {
    const std::string tool = source_tool_of(card->device);
    return tool.empty() ? "scratchmark " + card->run.tool_version
                        : tool + ' ' + card->device.properties.get("source_version").to_string();
  });
  add("Files", [](const CardRun* card) { return card->path.filename().native(); });
  return table;
}

Html figures_of(const ModelRuns& model_runs) {
  if (model_runs.refs.empty()) return {};
  Table figures{{"case", "value", "unit", "% of peak", "flags", "from"}};
  for (const ResultRef& ref : model_runs.refs) {
    if (figures.rows.size() == max_figures_listed) break;
    const Result& result = *ref.result;
    figures.rows.push_back({{result.name},
                            figure_cell(result.value),
                            {result.metric.unit},
                            rounded(result.percent_of_peak, 1),
                            {join(result.flags, " ")},
                            {ref.origin()}});
  }
  figures.drop_empty_columns();
  return folded(
      fmt::format("{}: {} of {}", model_runs.label, figures.rows.size(), counted(model_runs.refs.size(), "case")),
      table(figures));
}

std::string subtitle_of(const ReportData& data) {
  std::vector<std::string> parts;
  parts.reserve(data.models.size());
  for (const ModelRuns& model_runs : data.models) parts.push_back(model_runs.label);
  std::string text = join_truncated(parts, 4) + " · " + counted(data.runs.size(), "run");
  const std::set<std::string> days = distinct(data.runs, [](const StoredRun& run) {
    return run.file.run.started.substr(0, run.file.run.started.find_first_of("T "));
  });
  if (!days.empty()) text += " · " + *days.begin();
  return days.size() > 1 ? text + " to " + *days.rbegin() : text;
}

Html sections_of(const ReportData& data, const Html& of_trace) {
  Html sections =
      verdict_section(data) + means_section(data) + headline_section(data) + arithmetic_section(data) + of_trace;
  for (const auto draw_section :
       {roofline_section, side_by_side_section, fleet_section, pairs_section, collective_section, segment_section,
        compute_unit_section, hierarchy_section, latency_section, loaded_latency_section, transfer_section,
        sweep_section, soak_section, distribution_section, tuning_section, history_section, configuration_section}) {
    sections += draw_section(data);
  }
  return sections;
}

}  // namespace

Html grid_of(const ReportData& data, const std::function<Html(const ModelRuns&)>& draw_panels) {
  Html panels;
  for (const ModelRuns& model_runs : data.models) panels += draw_panels(model_runs);
  return panels.empty() ? panels : element("div.grid", panels);
}

Html configuration_section(const ReportData& data) {
  Html figures;
  for (const ModelRuns& model_runs : data.models) figures += figures_of(model_runs);
  return section(
      "Set-up and figures",
      "GB/s is 10⁹ bytes a second, and TFLOP/s and TOP/s are 10¹² operations. A figure of scratchmark's is the median "
      "of its samples. Where a model has several "
      "runs, a card counts with its latest and the median card is shown; side by side, each figure is the median of "
      "all runs.",
      element("div.stack", panel("Devices", "", table(settings_table(data))) + panel("Every figure", "", figures)));
}

Html page(const ReportData& data, const Html& of_trace, const std::optional<std::string>& title) {
  const std::string heading = title.value_or(data.runs.empty() ? "Trace report" : "Performance report");
  const Html name = element("div.brand", "scratchmark") + element("h1", heading);
  const Html left_out = data.runs.empty() && !data.unreadable.empty() ? verdict_section(data) : Html{};
  const Html body = data.runs.empty()
                        ? element("header", name) + left_out + of_trace
                        : element("header", name + element("p", subtitle_of(data))) + sections_of(data, of_trace);
  const Html head =
      Html{R"(<meta charset="utf-8"/><meta name="viewport" content="width=device-width, initial-scale=1"/>)"} +
      element("title", heading) + element("style", Html{std::string{style_sheet}});
  return {"<!DOCTYPE html>\n<html lang=\"en\">" + element("head", head).markup + '\n' +
          element("body", element("main", body)).markup + "</html>\n"};
}

}  // namespace scratchmark::report
