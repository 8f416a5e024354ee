#include "tools/fleet/stale_nodes.hpp"

#include <algorithm>
#include <functional>

#include "common/timestamp.hpp"

namespace scratchmark {
namespace {

std::optional<std::int64_t> start_of(const Node* node) { return parse_timestamp(node->latest().run.started); }

std::string job_of(const Node* node) { return node->latest().run.properties.get("job").to_string(); }

std::vector<const Node*> before_latest_job(std::vector<const Node*> nodes) {
  // Another tool's log is dated by its import.
  std::erase_if(nodes, [](const Node* node) { return !start_of(node) || node->latest().imported; });
  if (nodes.empty()) return nodes;
  std::ranges::sort(nodes, {}, start_of);
  std::map<std::string, std::size_t> hosts_of_job;
  for (const Node* node : nodes) ++hosts_of_job[job_of(node)];
  const auto is_multi_host_job = [&](const Node* node) {
    return !job_of(node).empty() && hosts_of_job[job_of(node)] > 1;
  };

  const std::string newest_job = job_of(nodes.back());
  auto first = std::prev(nodes.end());
  if (is_multi_host_job(nodes.back())) {
    first = std::ranges::find(nodes, newest_job, job_of);
  } else {
    // A job array or a timer on each node: the runs follow each other without a long pause.
    for (; first != nodes.begin(); --first) {
      const Node* before = *std::prev(first);
      const std::int64_t pause = start_of(*first).value_or(0) - start_of(before).value_or(0);
      if (pause > max_pause_in_a_job_seconds || (!newest_job.empty() && is_multi_host_job(before))) break;
    }
  }
  nodes.erase(first, nodes.end());
  return nodes;
}

}  // namespace

std::vector<const Node*> stale_nodes(std::vector<const Node*> nodes) {
  // A host that has only collectives may be stale, but does not make the ordinary runs of the others so.
  const auto is_collective = [](const Node* node) { return node->latest().is_collective; };
  std::vector<const Node*> stale = before_latest_job(nodes);
  std::erase_if(stale, std::not_fn(is_collective));
  std::erase_if(nodes, is_collective);
  std::ranges::copy(before_latest_job(std::move(nodes)), std::back_inserter(stale));
  std::ranges::stable_sort(stale, {}, start_of);
  return stale;
}

}  // namespace scratchmark
