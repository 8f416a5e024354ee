#include "tools/fleet/fleet_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "common/timestamp.hpp"
#include "tools/fleet/collective_coverage.hpp"
#include "tools/fleet/host_inventory.hpp"
#include "tools/fleet/stale_nodes.hpp"
#include "tools/results/result_files.hpp"

namespace scratchmark {
namespace {

/// Loads the files one at a time, and then judges them together.
class FleetFiles {
 public:
  FleetFiles(RunSet& set, ResultFilter& filter, const ExpectedFleet& expected_fleet)
      : set_{set}, filter_{filter}, expected_fleet_{expected_fleet}, inventory_{expected_fleet.hosts} {}

  void read(const std::filesystem::path& path) {
    NodeRuns runs;
    const ResultFile file = set_.load_file(path, filter_, cards_, runs);
    // In a merged file, a run without a device leaves no other trace.
    if (!file.complete && std::ranges::all_of(runs, &NodeRun::complete)) {
      entries_.push_back({.verdict = FleetVerdict::incomplete,
                          .host = file.run.host,
                          .file = path,
                          .cause = why_incomplete(file.run)});
    }
    std::ranges::move(runs, std::back_inserter(runs_));
    for (const DeviceRecord& device : file.devices) {
      if (filter_.admits(file.run, device)) chosen_hosts_.insert(to_lower(run_of(file.run, device).host));
    }
  }

  void add_unreadable(const std::filesystem::path& path, const UsageError& error) {
    entries_.push_back({.verdict = FleetVerdict::unreadable, .file = path, .cause = error.what()});
  }

  Fleet judge(const GateRules& rules) {
    if (expected_fleet_.since) {
      leave_out("before --since",
                [&](const RunRecord& run) { return parse_timestamp(run.started) < expected_fleet_.since; });
    } else {
      find_earlier_jobs();
    }
    const Nodes nodes = nodes_of(runs_, expected_fleet_.since ? EarlierJobs::counted : EarlierJobs::ignored);
    std::vector<FleetEntry> of_hosts = judge_hosts(nodes, expected_fleet_.devices_per_host, rules.waivers);
    std::ranges::move(of_hosts, std::back_inserter(entries_));
    find_hosts_without_a_case(nodes);
    std::erase_if(entries_, [&](const FleetEntry& entry) {
      return entry.verdict != FleetVerdict::unreadable && !filter_.admits_host(entry.host);
    });

    Fleet fleet = judge_devices(cards_, rules, set_.schema(),
                                expected_fleet_.since ? SameCases::in_any_run : SameCases::in_latest_job);
    std::ranges::move(entries_, std::back_inserter(fleet.entries));
    if (!filter_.picks_hosts() && !filter_.picks_devices())
      check_coverage(nodes, cards_, expected_fleet_.since ? EarlierJobs::counted : EarlierJobs::ignored, fleet);
    inventory_.conclude(nodes, fleet);
    fleet.hosts = static_cast<std::size_t>(
        std::ranges::count_if(nodes, [&](const auto& one) { return filter_.admits_host(one.second.name); }));
    sort_entries(fleet);
    return fleet;
  }

 private:
  void leave_out(std::string_view why, const std::function<bool(const RunRecord&)>& is_too_old) {
    std::erase_if(cards_, [&](const CardRun* card) { return is_too_old(card->run); });
    for (const NodeRun& node : runs_) {
      if (is_too_old(node.run) && filter_.admits_host(node.run.host)) inventory_.ignore_old_run(node.run, why);
    }
    std::erase_if(runs_, [&](const NodeRun& node) { return is_too_old(node.run); });
  }

  void find_earlier_jobs() {
    const Nodes nodes = nodes_of(runs_);
    // Without a list, the hosts of each model may have had a job of their own.
    std::map<std::string, std::vector<const Node*>> groups;
    for (const auto& [name, node] : nodes) groups[expected_fleet_.hosts.empty() ? node.model : ""].push_back(&node);
    std::set<std::string> absent;
    for (const auto& [model, group] : groups) {
      const std::vector<const Node*> old = stale_nodes(group);
      // If most hosts are stale, the latest job may have been meant for only a few of them.
      const bool are_absent = !expected_fleet_.hosts.empty() && 2 * old.size() <= group.size();
      for (const Node* node : old) {
        if (are_absent) {
          absent.insert(to_lower(node->name));
          continue;
        }
        entries_.push_back(
            {.verdict = FleetVerdict::stale,
             .host = node->name,
             .cause = fmt::format("its latest run is from {}, before the latest job; --since {} says that "
                                  "such runs still count",
                                  node->latest().run.started, old.front()->latest_round.front()->run.started)});
      }
    }
    leave_out("before the latest job", [&](const RunRecord& run) { return absent.contains(to_lower(run.host)); });
  }

  void find_hosts_without_a_case(const Nodes& nodes) {
    for (const CardRun* card : cards_) chosen_hosts_.erase(to_lower(card->run.host));
    for (const auto& [name, node] : nodes) {
      if (!chosen_hosts_.contains(name)) continue;
      entries_.push_back(
          {.verdict = FleetVerdict::skipped, .host = node.name, .cause = "it has none of the chosen cases"});
    }
  }

  RunSet& set_;
  ResultFilter& filter_;
  const ExpectedFleet& expected_fleet_;
  HostInventory inventory_;
  CardRuns cards_;
  NodeRuns runs_;
  /// The entries for hosts and files.
  std::vector<FleetEntry> entries_;
  /// The hosts with a device that matches the filter, in lower case.
  std::set<std::string> chosen_hosts_;
};

}  // namespace

Fleet judge_fleet(std::span<const std::string> paths, RunSet& set, ResultFilter& filter, const GateRules& rules,
                  const ExpectedFleet& expected_fleet) {
  // A job in which no node wrote a file has every host missing.
  const std::vector<std::filesystem::path> files =
      result_files_in(paths, expected_fleet.hosts.empty() ? EmptyFolder::refuse : EmptyFolder::allow);
  FleetFiles loaded{set, filter, expected_fleet};
  for (const std::filesystem::path& path : files) {
    try {
      loaded.read(path);
    } catch (const UsageError& error) {
      // A mistyped path is a usage error, not a finding about the cluster.
      std::error_code ignored;
      if (!std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) throw;
      if (files.size() == 1 && expected_fleet.hosts.empty()) throw;
      loaded.add_unreadable(path, error);
    }
  }
  filter.require_a_match();
  return loaded.judge(rules);
}

}  // namespace scratchmark
