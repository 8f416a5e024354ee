#include "tools/fleet/fleet_report.hpp"

#include <fmt/core.h>

#include <ostream>

#include "common/json_writer.hpp"
#include "common/text.hpp"
#include "tools/cli/junit.hpp"
#include "tools/health/evidence_report.hpp"
#include "tools/health/verdict_parts.hpp"
#include "tools/results/result_views.hpp"
#include "tools/results/short_names.hpp"

namespace scratchmark {
namespace {

/// Limits on human-readable output. A GitHub job summary may hold 1 MiB.
constexpr std::size_t max_problems_listed = 200;
constexpr std::size_t max_rows_listed = 40;
constexpr std::size_t max_hosts_named = 5;

/// Empty for CSV and JSON, which hold the full names.
using ShortNames = std::unordered_map<const StoredCase*, std::string>;

ShortNames short_names_in(const Fleet& fleet, const AxisSchema& schema) {
  std::vector<const StoredCase*> cases;
  for (const PeerGroup& group : fleet.groups) {
    for (const PeerCase& one : group.cases) cases.push_back(one.stored_case);
  }
  ShortNames names;
  for (const PairMatrix& matrix : fleet.pair_matrices) names[matrix.stored_case] = "pairs";
  const std::vector<std::string> shortened = short_names(cases, schema);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const std::string& benchmark = cases[index]->benchmark;
    names[cases[index]] = (shortened[index].starts_with(benchmark) ? "" : benchmark + ' ') + shortened[index];
  }
  return names;
}

Cell name_cell(const StoredCase& stored, const ShortNames& names) {
  const auto found = names.find(&stored);
  return {stored.name, found == names.end() ? "" : found->second};
}

Cell text_or_null(const std::string& text) { return {text.empty() ? Value{} : Value{text}}; }

/// The figure that an entry rests on, and what it was compared with.
struct Reading {
  const StoredCase* stored_case = nullptr;
  std::optional<double> value{};
  std::optional<double> median{};
};

Reading reading_of(const FleetEntry& entry) {
  if (const auto& link = entry.link)
    return {link->stored_case, link->blame.typical.value, link->blame.typical.expected};
  const Figure* figure = entry.figure;
  if (figure == nullptr) return {};
  return {figure->stored_case, figure->is_ok() ? std::optional{figure->value} : std::nullopt, entry.peers_median};
}

std::vector<Cell> place_cells(const FleetEntry& entry) {
  const DeviceRecord* device = entry.link ? entry.link->device : nullptr;
  if (entry.card != nullptr) device = &entry.card->device;
  const Cell verdict{to_string(entry.verdict)};
  if (device == nullptr) return {verdict, text_or_null(entry.host), {}, {}, {}, {}};
  return {verdict,        text_or_null(entry.host),   {device->id}, {device->properties.get("pci_address")},
          {device->uuid}, {model_and_source(*device)}};
}

std::vector<Cell> figure_cells(const FleetEntry& entry, const ShortNames& names) {
  const auto [stored_case, value, median] = reading_of(entry);
  const bool is_device = entry.card != nullptr;
  return {stored_case != nullptr ? name_cell(*stored_case, names) : Cell{},
          figure_cell(value),
          figure_cell(median),
          stored_case != nullptr && value ? Cell{stored_case->metric.unit} : Cell{},
          percent_cell(entry.change(), true),
          is_device ? Cell{entry.slow_cases} : Cell{},
          is_device ? Cell{entry.compared_cases} : Cell{},
          text_or_null(entry.cause),
          text_or_null(entry.file)};
}

std::vector<Cell> link_cells(const std::optional<LinkFault>& link) {
  if (!link) return std::vector<Cell>(4);
  return {{to_string(link->blame.suspect)},
          text_or_null(link->peer_host),
          text_or_null(link->peer_device),
          {link->blame.within.slow + link->blame.between.slow}};
}

Table entries_table(const Fleet& fleet, const ShortNames& names, const std::function<bool(const FleetEntry&)>& wanted) {
  Table table{{"verdict", "host", "device", "pci_address", "uuid", "model", "name", "value", "peers_median", "unit",
               "change_percent", "slow_cases", "compared_cases", "cause", "file", "suspect", "peer_host", "peer_device",
               "slow_pairs"}};
  for (const FleetEntry& entry : fleet.entries) {
    if (!wanted(entry)) continue;
    std::vector<Cell>& row = table.rows.emplace_back();
    for (const std::vector<Cell>& cells : {place_cells(entry), figure_cells(entry, names), link_cells(entry.link)})
      row.insert(row.end(), cells.begin(), cells.end());
  }
  return table;
}

Table pairs_table(const Fleet& fleet) {
  Table table{{"name", "scope", "pairs", "judged", "worst", "median", "best", "unit", "limit_percent", "slow_pairs"}};
  for (const PairMatrix& matrix : fleet.pair_matrices) {
    for (const PairSet* set : {&matrix.within, &matrix.between}) {
      if (set->pairs.empty()) continue;
      std::vector<double> values(set->pairs.size());
      std::ranges::transform(set->pairs, values.begin(), &MeasuredPair::value);
      const auto judged = std::ranges::count_if(set->pairs, &MeasuredPair::is_judged);
      table.rows.push_back(
          {{matrix.stored_case->name},
           {set == &matrix.within ? "within nodes" : "between nodes"},
           {values.size()},
           {judged},
           figure_cell(std::ranges::min(values)),
           figure_cell(median(values)),
           figure_cell(std::ranges::max(values)),
           {matrix.stored_case->metric.unit},
           judged == 0 ? Cell{} : percent_cell(set->limit, false),
           {std::ranges::count_if(set->pairs, [&](const MeasuredPair& pair) { return set->is_slow(pair); })}});
    }
  }
  return table;
}

Table groups_table(const Fleet& fleet, const ShortNames& names) {
  Table table{{"model", "name", "from", "devices", "worst", "median", "best", "unit", "limit_percent", "outliers"}};
  for (const PeerGroup& group : fleet.groups) {
    for (const PeerCase& one : group.cases) {
      table.rows.push_back({{group.model},
                            name_cell(*one.stored_case, names),
                            text_or_null(one.from),
                            {one.readings.size()},
                            figure_cell(one.readings.front().figure->value),
                            figure_cell(one.threshold.median.value),
                            figure_cell(one.readings.back().figure->value),
                            {one.stored_case->metric.unit},
                            one.readings.size() > 1 ? percent_cell(one.limit, false) : Cell{},
                            {std::ranges::count_if(one.readings, &PeerReading::is_outlier)}});
    }
  }
  return table;
}

Table settings_table(const Fleet& fleet) {
  Table table{{"model", "setting", "usual", "value", "devices", "hosts"}};
  for (const PeerGroup& group : fleet.groups) {
    for (const auto& [change, hosts, devices] : group.odd_settings) {
      table.rows.push_back({{group.model},
                            {change.what},
                            {change.before},
                            {change.after},
                            {devices},
                            {join(hosts, ","), join_truncated(hosts, max_hosts_named)}});
    }
  }
  return table;
}

Table with_readable_headings(Table table) {
  const std::unordered_map<std::string, std::string> headings{
      {"pci_address", "PCI address"}, {"uuid", "UUID"},          {"name", "case"},
      {"peers_median", "median"},     {"cause", "likely cause"}, {"change_percent", "change %"},
      {"limit_percent", "limit %"},   {"slow_cases", "slow"},    {"slow_pairs", "slow pairs"}};
  for (std::string& column : table.columns) {
    if (const auto found = headings.find(column); found != headings.end()) column = found->second;
  }
  return table;
}

std::string verdict_line(const Fleet& fleet) {
  std::vector<std::string> counts;
  for (const FleetVerdict verdict : all_fleet_verdicts) {
    const std::size_t count = fleet.count(verdict);
    if (count == 0) continue;
    counts.push_back(verdict == FleetVerdict::outlier ? counted(count, "outlier")
                                                      : fmt::format("{} {}", count, to_string(verdict)));
  }
  const bool is_undecided = std::ranges::all_of(fleet.entries, [](const FleetEntry& entry) {
    return entry.verdict >= FleetVerdict::undecided || entry.verdict == FleetVerdict::stale;
  });
  return fmt::format("{}: {} ({} on {}; a drop counts above {:g}%)", outcome_heading(fleet.exit_code(), is_undecided),
                     join(counts, ", "), counted(fleet.devices(), "device"), counted(fleet.hosts, "host"),
                     100 * fleet.rules.max_drop);
}

void write_human_readable(std::ostream& out, const Fleet& fleet, const AxisSchema& schema, TableFormat format,
                          bool everything) {
  const auto limit = [&](std::size_t usual) { return everything ? SIZE_MAX : usual; };
  if (format == TableFormat::markdown) out << "### ";
  write_line(out, verdict_line(fleet), format);
  for (const std::string& note : fleet.notes) write_line(out, note, format);
  if (!fleet.unseen.empty()) write_line(out, describe_unseen(fleet.unseen), format);
  write_titled(out, everything ? "Devices, hosts and files" : "Problems",
               fleet_problems_table(fleet, schema, everything), limit(max_problems_listed), format);
  write_titled(out, "Settings that differ from the peers'", settings_table(fleet), limit(max_rows_listed), format);
  write_titled(out, "Peers", with_readable_headings(groups_table(fleet, short_names_in(fleet, schema))),
               limit(max_rows_listed), format);
  write_titled(out, "Pairs", with_readable_headings(pairs_table(fleet)), limit(max_rows_listed), format);
}

void write_as_json(std::ostream& out, const Fleet& fleet) {
  JsonWriter json{out};
  begin_json_verdict(json, fleet.exit_code());
  json.member("hosts", fleet.hosts);
  json.key("counts").begin_object(json_layout::spaced);
  for (const FleetVerdict verdict : all_fleet_verdicts) json.member(to_string(verdict), fleet.count(verdict));
  json.end();
  json.key("bad_hosts").begin_list(json_layout::spaced);
  for (const std::string& host : fleet.bad_hosts) json.value(host);
  json.end();
  Table notes{{"text"}};
  for (const std::string& note : fleet.notes) notes.rows.push_back({{note}});
  write_table(json.key("notes"), notes);
  write_table(json.key("unseen"), unseen_table(fleet.unseen));
  write_table(json.key("problems"), entries_table(fleet, {}, &FleetEntry::is_problem));
  write_table(json.key("settings"), settings_table(fleet));
  write_table(json.key("groups"), groups_table(fleet, {}));
  write_table(json.key("pairs"), pairs_table(fleet));
  write_table(json.key("devices"),
              entries_table(fleet, {}, [](const FleetEntry& entry) { return entry.card != nullptr; }));
  json.end();
}

JunitCase junit_case(const FleetEntry& entry) {
  using Outcome = JunitCase::Outcome;
  JunitCase test{.suite = entry.file.empty() ? "hosts" : "files",
                 .name = entry.file.empty() ? entry.host : entry.file,
                 .outcome = entry.verdict == FleetVerdict::ok ? Outcome::passed : Outcome::skipped,
                 .message = std::string{to_string(entry.verdict)}};
  if (entry.is_problem()) test.outcome = entry.verdict <= FleetVerdict::missing ? Outcome::failure : Outcome::error;
  if (entry.card != nullptr) {
    const DeviceRecord& device = entry.card->device;
    std::vector<std::string> place{entry.host, device.id, device.properties.get("pci_address").to_string(),
                                   device.uuid.value_or("")};
    std::erase(place, "");
    test.suite = model_and_source(device);
    test.name = join(place, " ");
  }
  if (entry.card == nullptr && !entry.subject.empty()) {
    test.suite = "links";
    test.name = entry.subject;
  }
  const auto [stored_case, value, median] = reading_of(entry);
  if (stored_case != nullptr) test.message += ": " + stored_case->name;
  if (stored_case != nullptr && value && median) {
    test.message += fmt::format(": {:.6g} {} against a median of {:.6g} ({:+.2f}%)", *value, stored_case->metric.unit,
                                *median, 100 * entry.change().value_or(0));
  }
  if (!entry.cause.empty()) test.message += "; " + entry.cause;
  return test;
}

}  // namespace

Table fleet_problems_table(const Fleet& fleet, const AxisSchema& schema, bool every_entry) {
  const auto wanted = [&](const FleetEntry& entry) { return every_entry || entry.is_problem(); };
  Table table = entries_table(fleet, short_names_in(fleet, schema), wanted);
  const auto cell = [&](std::vector<Cell>& row, std::string_view column) -> Cell& {
    return row[static_cast<std::size_t>(std::ranges::find(table.columns, column) - table.columns.begin())];
  };
  std::set<std::string> models;
  for (const FleetEntry& entry : fleet.entries) {
    if (entry.card != nullptr) models.insert(to_lower(model_and_source(entry.card->device)));
  }
  for (std::vector<Cell>& row : table.rows) {
    Cell& slow = cell(row, "slow_cases");
    Cell& compared = cell(row, "compared_cases");
    slow.shown = slow.value.to_string() + " of " + compared.value.to_string();
    if (slow.value.count().value_or(0) == 0) slow = {};
    compared = {};
    // The cause has these.
    for (const char* column : {"suspect", "peer_host", "peer_device", "slow_pairs"}) cell(row, column) = {};
    if (models.size() == 1) cell(row, "model") = {};
    const bool is_incomplete = cell(row, "verdict").value == Value{to_string(FleetVerdict::incomplete)};
    const bool is_located = !cell(row, "device").value.is_null() && !cell(row, "host").value.is_null();
    if (is_located && !is_incomplete) cell(row, "file") = {};
  }
  table.drop_empty_columns();
  return with_readable_headings(std::move(table));
}

void write_fleet(std::ostream& out, const Fleet& fleet, const AxisSchema& schema, TableFormat format, bool everything) {
  if (is_human_readable(format)) {
    write_human_readable(out, fleet, schema, format, everything);
  } else if (format == TableFormat::json) {
    write_as_json(out, fleet);
  } else {
    write_table(out, entries_table(fleet, {}, [](const FleetEntry&) { return true; }), format);
  }
}

void write_fleet_junit(std::ostream& out, const Fleet& fleet) {
  std::vector<JunitCase> tests(fleet.entries.size());
  std::ranges::transform(fleet.entries, tests.begin(), junit_case);
  write_junit(out, tests);
}

void write_bad_hosts(std::ostream& out, const Fleet& fleet) {
  if (!fleet.bad_hosts.empty()) out << join(fleet.bad_hosts, ",") << '\n';
}

}  // namespace scratchmark
