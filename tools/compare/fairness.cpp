#include "tools/compare/fairness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/text.hpp"
#include "tools/health/changes.hpp"

namespace scratchmark {
namespace {

using DescribeFigure = std::string (*)(const Figure&);

std::string tuning_state(const Figure& figure) {
  if (!figure.tuning_measured) return {};
  if (is_from_quick_search(figure)) return "the best of a few shapes";
  return *figure.tuning_measured ? "tuned on this model" : "not tuned on this model";
}

std::string size_state(const Figure& figure) {
  if (figure.size) return format_rounded_size(*figure.size);
  return figure.stored_case->axes.get("size") == Value{"unknown"} ? "unknown" : "";
}

std::string data_state(const Figure& figure) { return figure.data; }

std::string statistic_state(const Figure& figure) { return figure.statistic; }

std::string duration_state(const Figure& figure) { return is_sustained(figure) ? "sustained" : "a short burst"; }

std::string instruction_state(const Figure& figure) { return figure.instruction; }

std::string ranks_state(const Figure& figure) { return figure.ranks ? counted(*figure.ranks, "rank") : ""; }

/// Whether two of the states are known and differ.
bool differ(const std::vector<std::string>& states) {
  std::set<std::string_view> known(states.begin(), states.end());
  known.erase("");
  return known.size() > 1;
}

std::vector<std::string> states_in(const SideBySideRow& row, DescribeFigure describe) {
  std::vector<std::string> states;
  states.reserve(row.entries.size());
  for (const std::optional<SideBySideEntry>& entry : row.entries)
    states.push_back(entry ? describe(*entry->figure) : "");
  return states;
}

/// Each contender's states in the rows where they differ.
std::vector<std::string> differences_in_rows(const SideBySide& view, DescribeFigure describe) {
  std::vector<std::set<std::string>> seen(view.contenders.size());
  for (const SideBySideRow& row : view.rows) {
    const std::vector<std::string> states = states_in(row, describe);
    if (!differ(states)) continue;
    for (std::size_t column = 0; column < states.size(); ++column) {
      if (!states[column].empty()) seen[column].insert(states[column]);
    }
  }
  std::vector<std::string> states;
  states.reserve(seen.size());
  for (const std::set<std::string>& own : seen) states.push_back(join_truncated({own.begin(), own.end()}, 3));
  return states;
}

std::string flags_state(const SideBySide& view, std::size_t column) {
  std::map<std::string, std::size_t> counts;
  for (const SideBySideRow& row : view.rows) {
    const std::optional<SideBySideEntry>& entry = row.entries[column];
    if (!entry || row.measured_on() < 2) continue;
    for (const std::string& name : entry->figure->flags) {
      if (name != flag::cached || !row.stored_case->traits.spans_caches) ++counts[name];
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, cases] : counts) parts.push_back(fmt::format("{} in {}", name, counted(cases, "case")));
  return join(parts, ", ");
}

std::string part_state(const Contender& one) {
  const DeviceRecord& device = one.latest().device;
  if (is_one_die(device)) return "one of the card's two dies";
  const std::string partition = device.properties.get("partition").to_string();
  // SPX is the mode in which an AMD GPU is one device.
  return partition.empty() || partition.starts_with("SPX") ? "" : "partition " + partition;
}

std::string error_state(const Contender& one) {
  std::size_t failed = 0;
  for (const CardRun* run : one.runs)
    failed += static_cast<std::size_t>(std::ranges::count(run->figures, Status::failed, &Figure::status));
  std::vector<std::string> parts;
  if (failed != 0) parts.push_back(counted(failed, "failed case"));
  if (!std::ranges::all_of(one.runs, &CardRun::complete)) parts.emplace_back("an incomplete run");
  return join(parts, ", ");
}

}  // namespace

std::vector<Caveat> caveats_of(const SideBySide& view) {
  std::vector<Caveat> caveats;
  const auto add = [&](const char* topic, std::vector<std::string> states) {
    if (!std::ranges::all_of(states, &std::string::empty)) caveats.push_back({topic, std::move(states)});
  };
  const auto each = [&](const std::function<std::string(const Contender&)>& describe) {
    std::vector<std::string> states(view.contenders.size());
    std::ranges::transform(view.contenders, states.begin(), describe);
    return states;
  };
  const auto add_setting = [&](const char* topic, std::string_view field) {
    auto states =
        each([&](const Contender& one) { return describe_setting(one.latest().device.properties.get(field)); });
    if (differ(states)) add(topic, std::move(states));
  };
  add("source", each([](const Contender& one) {
        return one.is_imported() ? fmt::format("imported: the kernels and tuning of {}, not verified here",
                                               source_tool_of(one.latest().device))
                                 : "";
      }));
  add("tuning", differences_in_rows(view, tuning_state));
  add("data", differences_in_rows(view, data_state));
  add("statistic", differences_in_rows(view, statistic_state));
  add("duration", differences_in_rows(view, duration_state));
  add("size", differences_in_rows(view, size_state));
  add("ranks", differences_in_rows(view, ranks_state));
  add_setting("ECC", "ecc");
  add("partition or die", each(part_state));
  add_setting("power cap (W)", "power_limit_watts");
  add("flags", each([&](const Contender& one) {
        return flags_state(view, static_cast<std::size_t>(&one - view.contenders.data()));
      }));
  add("errors", each(error_state));
  return caveats;
}

std::string row_notes(const SideBySideRow& row) {
  std::vector<std::string> notes;
  for (const DescribeFigure describe : {size_state, ranks_state, statistic_state, instruction_state}) {
    std::vector<std::string> states = states_in(row, describe);
    if (!differ(states)) continue;
    std::ranges::replace(states, std::string{}, std::string{"-"});
    notes.push_back(join(states, " / "));
  }
  for (std::size_t column = 0; column < row.entries.size(); ++column) {
    const std::optional<SideBySideEntry>& entry = row.entries[column];
    if (entry && !entry->figure->flags.empty())
      notes.push_back(contender_letter(column) + ' ' + join(entry->figure->flags, " "));
  }
  return join(notes, "; ");
}

bool is_one_die(const DeviceRecord& device) { return to_lower(device.name).find("mi250") != std::string::npos; }

std::string contender_letter(std::size_t contender) {
  constexpr std::size_t letters = 26;
  return (contender < letters ? "" : contender_letter((contender / letters) - 1)) +
         static_cast<char>('A' + (contender % letters));
}

}  // namespace scratchmark
