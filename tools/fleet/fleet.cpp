#include "tools/fleet/fleet.hpp"

#include <fmt/core.h>

#include <cmath>
#include <tuple>

#include "common/text.hpp"
#include "tools/fleet/collective_verdicts.hpp"
#include "tools/fleet/group_verdicts.hpp"
#include "tools/fleet/link_verdicts.hpp"
#include "tools/health/node_health.hpp"

namespace scratchmark {
namespace {

/// An imported log may name no host. Treating all such files as runs of one device would hide the slow ones.
std::string device_key(const CardRun& card) {
  const bool is_anonymous = card.run.host.empty() && !source_tool_of(card.device).empty();
  return is_anonymous ? card.path.native() + '\n' + card.device.id : place_key(card.run, card.device);
}

}  // namespace

std::string_view to_string(FleetVerdict verdict) {
  constexpr std::array<std::string_view, all_fleet_verdicts.size()> words{
      "wrong-data", "faulty", "outlier", "missing",   "failed", "incomplete", "unreadable",
      "skipped",    "stale",  "shared",  "undecided", "unsure", "no-peers",   "ok"};
  return words.at(static_cast<std::size_t>(verdict));
}

FleetVerdict verdict_on(std::span<const Evidence> evidence) {
  const auto is_slow = [](const Evidence& one) {
    return one.is_fault() && one.symptom >= Symptom::slow_unit && one.symptom != Symptom::missing;
  };
  const Symptom worst = evidence.front().symptom;
  if (worst == Symptom::wrong_data) return FleetVerdict::wrong_data;
  if (std::ranges::any_of(evidence, is_slow)) return FleetVerdict::outlier;
  switch (worst) {
    case Symptom::missing: return FleetVerdict::missing;
    case Symptom::failed: return FleetVerdict::failed;
    case Symptom::incomplete: return FleetVerdict::incomplete;
    case Symptom::skipped: return FleetVerdict::skipped;
    case Symptom::shared: return FleetVerdict::shared;
    case Symptom::undecided: return FleetVerdict::undecided;
    default: return FleetVerdict::faulty;
  }
}

const PeerReading& PeerCase::typical() const {
  return *std::ranges::lower_bound(readings, 0.0, {}, &PeerReading::gain);
}

std::optional<double> FleetEntry::change() const {
  if (link) return link->blame.typical.ratio() - 1;
  return peers_median ? std::optional{(figure->value / *peers_median) - 1} : std::nullopt;
}

std::size_t Fleet::count(FleetVerdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(entries, verdict, &FleetEntry::verdict));
}

std::size_t Fleet::devices() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(entries, [](const FleetEntry& entry) { return entry.card != nullptr; }));
}

ExitCode Fleet::exit_code() const {
  const auto is_fault = [](const FleetEntry& entry) { return entry.verdict <= FleetVerdict::missing; };
  if (std::ranges::any_of(entries, is_fault)) return ExitCode::bad_verdict;
  if (count(FleetVerdict::unreadable) != 0) return ExitCode::bad_usage;
  return entries.empty() || std::ranges::any_of(entries, &FleetEntry::is_problem) ? ExitCode::not_measured
                                                                                  : ExitCode::fine;
}

Fleet judge_devices(const CardRuns& runs, const GateRules& rules, const AxisSchema& schema, SameCases same_cases) {
  Fleet fleet{rules};
  std::vector<std::string> replaced;
  CardRuns collective;
  CardRuns ordinary;
  for (const CardRun* card : runs) (card->is_collective ? collective : ordinary).push_back(card);
  for (const CardRuns& group :
       group_runs(ordinary, [](const CardRun& card) { return to_lower(model_and_source(card.device)); })) {
    std::vector<CardRuns> devices;
    for (SlotHistory& holder : slot_histories(group_runs(group, device_key))) {
      for (const CardRuns& earlier : holder.predecessors) replaced.push_back(card_label(*earlier.back()));
      devices.push_back(std::move(holder.runs));
    }
    judge_group(devices, schema, same_cases, fleet);
  }
  judge_ranks(collective, fleet);
  judge_links(runs, fleet);
  compare_jobs(runs, fleet);
  if (!replaced.empty())
    fleet.notes.push_back("Left out, since another card has taken its slot: " + join_truncated(replaced, 5) + '.');
  if (const std::size_t unsure = fleet.count(FleetVerdict::unsure); unsure != 0) {
    fleet.notes.push_back(
        fmt::format("Unsure of {}: more than {:g}% worse than the median, but within the spread of the peers. "
                    "--all lists such devices, and --strict fails them.",
                    counted(unsure, "device"), 100 * rules.max_drop));
  }
  if (const std::size_t alone = fleet.count(FleetVerdict::no_peers); alone != 0) {
    fleet.notes.push_back(fmt::format(
        "The speed of {} was not judged: no other device of its model ran its cases, and they have no expected values.",
        counted(alone, "device")));
  }
  sort_entries(fleet);
  return fleet;
}

void sort_entries(Fleet& fleet) {
  std::ranges::stable_sort(fleet.entries, {}, [](const FleetEntry& entry) {
    const double drop = entry.verdict == FleetVerdict::outlier ? std::abs(entry.change().value_or(0)) : 0;
    return std::tuple{entry.verdict, -drop, std::string_view{entry.host}};
  });
}

}  // namespace scratchmark
