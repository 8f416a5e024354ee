#include "tools/fleet/collective_coverage.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace scratchmark {
namespace {

using HostSet = std::set<std::string>;

void add_skipped(Fleet& fleet, const std::string& host, std::string_view what, std::string cause) {
  fleet.entries.push_back({.verdict = FleetVerdict::skipped,
                           .host = host,
                           .cause = std::move(cause),
                           .subject = std::string{trim(fmt::format("{} {}", host, what))}});
}

/// Returns their hosts, in lower case.
HostSet add_absent_ranks(Fleet& fleet) {
  HostSet hosts;
  for (const PairMatrix& matrix : fleet.pair_matrices) {
    for (const auto& [host, count, of_ranks] : matrix.absent) {
      if (!hosts.insert(to_lower(host)).second) continue;
      add_skipped(fleet, host, "absent ranks",
                  fmt::format("no file has the pairs of {} in a job of {}, so those were not judged",
                              counted(count, "rank"), of_ranks));
    }
  }
  return hosts;
}

/// For the tests without pairs, whose results do not say where the other ranks were. A lost file may hold wrong data.
void add_incomplete_jobs(const CardRuns& cards, Fleet& fleet) {
  std::map<const CollectiveJob*, std::set<std::uint64_t>> ranks;
  std::map<std::string, std::pair<std::string_view, const CollectiveJob*>> latest_of_host;
  for (const CardRun* card : cards) {
    for (const Figure& figure : card->figures) {
      if (figure.rank == nullptr) continue;
      ranks[figure.rank->job].insert(figure.rank->rank);
      auto& latest = latest_of_host[to_lower(card->run.host)];
      if (card->run.started >= latest.first) latest = {card->run.started, figure.rank->job};
    }
  }
  for (const auto& [host, latest] : latest_of_host) {
    const CollectiveJob* const job = latest.second;
    const auto present = ranks.extract(job);
    if (present.empty() || !job->peers.empty() || present.mapped().size() >= job->ranks) continue;
    add_skipped(fleet, "", fmt::format("job {}", job->id),
                fmt::format("no file has the results of {} in a job of {}",
                            counted(job->ranks - present.mapped().size(), "rank"), job->ranks));
  }
}

std::string_view start_of_job(const Node& node) {
  std::vector<const RunRecord*> records(node.runs.size());
  std::ranges::transform(node.runs, records.begin(), [](const NodeRun* run) { return &run->run; });
  return start_of_latest_job(records);
}

}  // namespace

void check_coverage(const Nodes& nodes, const CardRuns& cards, EarlierJobs earlier_jobs, Fleet& fleet) {
  const HostSet absent = add_absent_ranks(fleet);
  add_incomplete_jobs(cards, fleet);
  std::map<std::string, std::string_view> latest_collective;
  HostSet ordinary;
  for (const CardRun* card : cards) {
    const std::string host = to_lower(card->run.host);
    if (!card->is_collective) ordinary.insert(host);
    if (card->is_collective ||
        std::ranges::any_of(card->figures, [](const Figure& one) { return one.rank != nullptr; }))
      latest_collective[host] = std::max<std::string_view>(latest_collective[host], card->run.started);
  }
  HostSet current;
  std::string_view newest;
  for (const auto& [host, started] : latest_collective) {
    if (earlier_jobs == EarlierJobs::counted || started >= start_of_job(nodes.at(host))) current.insert(host);
    newest = std::max(newest, started);
  }
  if (current.empty() && !newest.empty()) {
    fleet.notes.push_back(
        fmt::format("The collectives are from {} or earlier, before the latest job. --since leaves them out.", newest));
  }
  for (const auto& [host, node] : nodes) {
    if (!current.contains(host) && !absent.contains(host) && 2 * current.size() > nodes.size())
      add_skipped(fleet, node.name, "collectives", "its latest job has no collectives, which most hosts have");
    if (!ordinary.contains(host) && latest_collective.contains(host) && 2 * ordinary.size() >= nodes.size())
      add_skipped(fleet, node.name, "devices", "it has only collectives, and other hosts also measured their devices");
  }
}

}  // namespace scratchmark
