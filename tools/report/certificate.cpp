#include "tools/report/certificate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/shell_line.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "tools/health/changes.hpp"
#include "tools/report/certificate_style.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/style.hpp"
#include "tools/results/figure_label.hpp"
#include "tools/results/run_set.hpp"

namespace scratchmark::report {
namespace {

/// A sheet has room for so many columns of figures.
constexpr std::size_t devices_per_table = 8;

Html marked(std::string_view tag, std::string_view word, std::string_view text) {
  return element(fmt::format("{} {}", tag, to_lower(word)).c_str(), text);
}

std::string_view word_of(const Finding& finding) {
  if (finding.details.get("verdict") == Value{"absent"}) return absent_word;
  return verdict_word(static_cast<ExitCode>(finding.details.get("exit_code").count().value_or(0)));
}

/// The values that the devices have, each once.
std::string over_devices(const ResultFile& file, const std::function<std::string(const DeviceRecord&)>& describe) {
  std::set<std::string> texts;
  for (const DeviceRecord& device : file.devices) texts.insert(describe(device));
  texts.erase("");
  return join({texts.begin(), texts.end()}, "; ");
}

std::string configuration_of(const DeviceRecord& device) {
  const Fields& fields = device.properties;
  std::vector<std::string> parts{model_of(device)};
  const auto add = [&](std::string_view name, std::string_view before, std::string_view after) {
    if (!fields.get(name).is_null())
      parts.push_back(fmt::format("{}{}{}", before, describe_setting(fields.get(name)), after));
  };
  if (const auto bytes = fields.get("memory_bytes").count()) parts.push_back(format_rounded_size(*bytes));
  add("compute_units", "", " compute units");
  add("ecc", "ECC ", "");
  add("power_limit_watts", "", " W");
  add("pcie_generation_loaded", "PCIe Gen", fmt::format(" x{}", fields.get("pcie_width_loaded").to_string()));
  return join(parts, ", ");
}

Html record_of(const ResultFile& file) {
  const RunRecord& run = file.run;
  Html rows;
  const auto add = [&](std::string_view name, const std::string& text) {
    if (!text.empty()) rows += element("tr", element("th", name) + element("td", text));
  };
  add("Host", run.host);
  add("Label", run.properties.get("label").to_string());
  add("Date", fmt::format("{}, for {:.0f} s", run.started, run.properties.get("seconds").number().value_or(0)));
  add("Devices", over_devices(file, configuration_of));
  add("Driver",
      over_devices(file, [](const DeviceRecord& one) { return one.properties.get("driver_version").to_string(); }));
  const Value& commit = run.properties.get("commit");
  add("Tested with",
      fmt::format("scratchmark {}{}", run.tool_version, commit.is_null() ? "" : ", commit " + commit.to_string()));
  rows += element("tr", element("th", "Command") + element("td", element("code", shell_line(run.command))));
  return element("table.record", rows);
}

Html identities_of(const ResultFile& file) {
  Table identities{{"Device", "PCI address", "Serial number", "UUID", "Part number", "VBIOS"}};
  for (const DeviceRecord& device : file.devices) {
    const auto cell = [](const Value& value) { return Cell{value.is_null() ? "not given" : value.to_string()}; };
    const Fields& fields = device.properties;
    identities.rows.push_back({{device.id},
                               cell(fields.get("pci_address")),
                               cell(fields.get("serial_number")),
                               cell(device.uuid),
                               cell(fields.get("part_number")),
                               cell(fields.get("vbios_version"))});
  }
  return element("div.identity", table(identities));
}

/// Devices share a row if they passed, or have the same cause.
Html stage_rows(std::string_view stage, std::span<const Finding* const> findings) {
  Html rows;
  std::vector<const Finding*> left{findings.begin(), findings.end()};
  while (!left.empty()) {
    const Finding& first = *left.front();
    const std::string_view word = word_of(first);
    const bool is_good = first.details.get("exit_code") == Value{0};
    std::vector<std::string> devices;
    bool texts_agree = true;
    std::erase_if(left, [&](const Finding* one) {
      if (word_of(*one) != word || (!is_good && one->text != first.text)) return false;
      texts_agree = texts_agree && one->text == first.text;
      devices.push_back(one->device);
      return true;
    });
    std::string text = fmt::format("{} {}", join(devices, ", "), first.text);
    if (is_good) {
      const std::string who =
          fmt::format("{}{}: ", counted(devices.size(), "device"), texts_agree ? "" : ", of which " + first.device);
      text = (findings.size() == 1 ? "" : who) + first.text;
    }
    rows += element("tr", element("td", stage) + marked("td.word", word, word) + element("td", text));
  }
  return rows;
}

Html stages_of(const ResultFile& file) {
  std::vector<std::pair<std::string, std::vector<const Finding*>>> stages;
  for (const Finding& finding : file.findings) {
    if (finding.kind != "stage") continue;
    const std::string name = finding.details.get("stage").to_string();
    const auto known = std::ranges::find_if(stages, [&](const auto& stage) { return stage.first == name; });
    (known == stages.end() ? stages.emplace_back(name, std::vector<const Finding*>{}) : *known)
        .second.push_back(&finding);
  }
  Html rows;
  for (const auto& [name, findings] : stages) rows += stage_rows(name, findings);
  return element("table.stages", rows);
}

std::optional<double> floor_of(const Result& result) {
  const Fields& metrics = result.secondary_metrics;
  return std::max(metrics.get("floor_gbps").number(), metrics.get("floor_teraops").number());
}

/// One case, or all of a device's peers, across some devices.
struct FigureRow {
  std::string stage;
  std::string label;
  /// By device: the lowest.
  std::vector<const Result*> results;
};

std::vector<FigureRow> figure_rows(const ResultFile& file, std::span<const DeviceRecord> devices) {
  std::vector<FigureRow> rows;
  for (const Result& result : file.results) {
    const auto device = std::ranges::find(devices, result.device, &DeviceRecord::id);
    // Those two stages are judged by their units and their bits, and not by a rate.
    if (device == devices.end() || !result.value || !result.units.empty() || result.memory_test) continue;
    const std::string stage = result.resolved.get("stage").to_string();
    const std::string label = result.resolved.contains("peer") ? "slowest peer" : figure_label(result);
    auto row =
        std::ranges::find_if(rows, [&](const FigureRow& one) { return one.stage == stage && one.label == label; });
    if (row == rows.end()) row = rows.insert(row, {stage, label, std::vector<const Result*>(devices.size())});
    const Result*& kept = row->results[static_cast<std::size_t>(device - devices.begin())];
    if (kept == nullptr || result.value < kept->value) kept = &result;
  }
  return rows;
}

/// A range, if the devices' numbers differ by over 2%.
std::string range_of(const FigureRow& row, const std::function<std::optional<double>(const Result&)>& number_of) {
  std::set<double> numbers;
  for (const Result* result : row.results) {
    if (const auto number = result == nullptr ? std::nullopt : number_of(*result)) numbers.insert(*number);
  }
  if (numbers.empty()) return "none";
  const std::string highest = figure_text(*numbers.rbegin());
  return *numbers.begin() > 0.98 * *numbers.rbegin() ? highest
                                                     : fmt::format("{}–{}", figure_text(*numbers.begin()), highest);
}

Html figures_of(const ResultFile& file, std::span<const DeviceRecord> devices) {
  Html heading = element("th", "Stage") + element("th", "Test") + element("th", "Unit") +
                 element("th.number", "Reference") + element("th.number", "Fails below");
  for (const DeviceRecord& device : devices) heading += element("th.number", device.id);
  Html body;
  std::string last_stage;
  for (const FigureRow& row : figure_rows(file, devices)) {
    const Result& any = **std::ranges::find_if(row.results, [](const Result* result) { return result != nullptr; });
    const auto reference = [](const Result& result) { return result.secondary_metrics.get("reference").number(); };
    Html cells = element("td", std::exchange(last_stage, row.stage) == row.stage ? "" : row.stage) +
                 element("td", row.label) + element("td", any.metric.unit) +
                 element("td.number", range_of(row, reference)) + element("td.number", range_of(row, floor_of));
    for (const Result* result : row.results) {
      const bool is_slow = result != nullptr && result->value < floor_of(*result);
      cells += element(is_slow ? "td.number fail" : "td.number",
                       result == nullptr ? "–" : figure_text(result->value.value_or(0)));
    }
    body += element("tr", cells);
  }
  return body.empty() ? body
                      : element("table.figures", element("thead", element("tr", heading)) + element("tbody", body));
}

Html references_of(const ResultFile& file) {
  std::map<std::string, std::set<std::string>> stages;
  for (const Result& result : file.results) {
    if (result.resolved.contains("reference"))
      stages[result.resolved.get("reference").to_string()].insert(result.resolved.get("stage").to_string());
  }
  std::vector<std::string> parts;
  parts.reserve(stages.size());
  for (const auto& [source, names] : stages)
    parts.push_back(fmt::format("{} ({})", source, join({names.begin(), names.end()}, ", ")));
  return parts.empty() ? Html{} : element("p.note", fmt::format("The reference is {}.", join(parts, "; ")));
}

/// With a curve for each device.
LineChart burn_chart(const ResultFile& file, std::string_view title,
                     const std::function<std::optional<double>(const TimelinePoint&)>& reading_of) {
  LineChart chart{
      .x_title = "seconds", .y_title = std::string{title}, .height = file.devices.size() == 1 ? 165.0 : 100.0};
  for (const Result& result : file.results) {
    Curve curve{result.device};
    for (const TimelinePoint& point : result.timeline) {
      if (const auto reading = reading_of(point)) curve.points.push_back({point.seconds, *reading});
    }
    if (curve.points.size() > 1) chart.curves.push_back(std::move(curve));
  }
  return chart;
}

Html burn_charts(const ResultFile& file) {
  const auto sensor = [](std::string_view name) {
    return [name](const TimelinePoint& point) { return point.telemetry.get(name).number(); };
  };
  std::vector<LineChart> charts{burn_chart(file, "TFLOP/s", [](const TimelinePoint& point) { return point.value; }),
                                burn_chart(file, "power, W", sensor("power_watts")),
                                burn_chart(file, "temperature, °C", sensor("temperature_celsius"))};
  std::erase_if(charts, [](const LineChart& chart) { return chart.curves.empty(); });
  return draw_stacked(charts);
}

Html titled(std::string_view title, const Html& content) {
  return content.empty() ? content : element("h2", title) + content;
}

Html summary_of(const ResultFile& file, std::string_view word) {
  Html causes;
  for (const Finding& finding : file.findings) {
    if (finding.is_failed_check()) causes += element("li", finding.text);
  }
  if (causes.empty()) {
    // The verdict on a device that passed ends with what was not tested.
    const auto passed = std::ranges::find(file.findings, "check", &Finding::kind);
    const std::string how = passed == file.findings.end() ? "" : passed->text.substr(passed->text.find(" passed"));
    return marked("p.summary", word, fmt::format("{}{}.", counted(file.devices.size(), "device"), how));
  }
  return element(fmt::format("ul.summary {}", to_lower(word)).c_str(), causes);
}

}  // namespace

std::string_view verdict_word(ExitCode code) {
  if (code == ExitCode::fine) return "PASS";
  return code == ExitCode::bad_verdict ? "FAIL" : "UNKNOWN";
}

Html certificate(const ResultFile& file) {
  const std::string_view word = verdict_word(exit_code_of(file));
  Html figures;
  for (std::span left{file.devices}; !left.empty();) {
    const std::span some = left.first(std::min(left.size(), devices_per_table));
    figures += figures_of(file, some);
    left = left.subspan(some.size());
  }
  const Html header = element(
      "header", element("div", element("div.brand", "scratchmark") + element("h1", "GPU acceptance certificate")) +
                    marked("div.stamp", word, word));
  const Html signature =
      element("div.signature", element("span", "Name") + element("span", "Signature") + element("span", "Date"));
  const Html measured = element(file.devices.size() == 1 ? "div.pair" : "div",
                                element("div", titled("Figures", figures + references_of(file))) +
                                    element("div.charts", titled("Burn", burn_charts(file))));
  const Html body =
      header + summary_of(file, word) + record_of(file) +
      (file.devices.empty() ? Html{} : titled("Devices", identities_of(file)) + titled("Stages", stages_of(file))) +
      titled("Evidence for the vendor", fault_evidence(file)) + measured + signature;
  const Html head =
      Html{R"(<meta charset="utf-8"/><meta name="viewport" content="width=device-width, initial-scale=1"/>)"} +
      element("title", fmt::format("{}: {}, {}", word, file.run.host, file.run.started)) +
      element("style", Html{fmt::format("{}{}", style_sheet, certificate_style)});
  return {fmt::format("<!DOCTYPE html>\n<html lang=\"en\" class=\"certificate\">{}\n{}</html>\n",
                      element("head", head).markup, element("body", element("main", body)).markup)};
}

}  // namespace scratchmark::report
