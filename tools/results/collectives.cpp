#include "tools/results/collectives.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace scratchmark {
namespace {

bool asks_only_for_collectives(const std::vector<std::string>& command) {
  std::vector<std::string> asked;
  for (std::size_t index = 0; index < command.size(); ++index) {
    const std::string& word = command[index];
    if (word == "-b" || word == "--benchmark") {
      if (index + 1 < command.size()) asked.push_back(command[++index]);
    } else if (word.starts_with("--benchmark=") || word.starts_with("-b")) {
      asked.push_back(word.substr(word.starts_with("-b") ? 2 : word.find('=') + 1));
    }
  }
  return !asked.empty() && std::ranges::all_of(asked, [](const std::string& name) {
    return to_lower(name) == collective_benchmark_name;
  });
}

}  // namespace

const RankFigure* CollectiveJobs::add(const Result& result) {
  if (result.benchmark != collective_benchmark_name) return nullptr;
  const std::string id = result.resolved.get("job").to_string();
  const std::optional<std::uint64_t> rank = result.resolved.get("rank").count();
  if (id.empty() || !rank) return nullptr;
  CollectiveJob& job = jobs_.try_emplace(id, CollectiveJob{id}).first->second;
  job.ranks = std::max(job.ranks, result.resolved.get("ranks").count().value_or(0));
  RankFigure& figure = figures_.emplace_back(RankFigure{&job, *rank});
  figure.links.reserve(result.links.size());
  for (const LinkResult& link : result.links) {
    figure.links.push_back({link.rank, link.value});
    if (!job.peers.contains(link.rank)) job.peers[link.rank] = {link.host, link.device};
  }
  return &figure;
}

CollectiveScan::CollectiveScan(const ResultFile& file) {
  for (const Result& result : file.results) see(result);
}

void CollectiveScan::see(const Result& result) {
  bool& only = only_collectives_.try_emplace(result.device, true).first->second;
  only = only && result.benchmark == collective_benchmark_name && result.resolved.get("source_tool").is_null();
}

bool CollectiveScan::ran_only_collectives(const RunRecord& run, const std::string& device) const {
  const auto found = only_collectives_.find(device);
  return found == only_collectives_.end() ? asks_only_for_collectives(run.command) : found->second;
}

}  // namespace scratchmark
