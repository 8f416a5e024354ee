#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/statistics.hpp"
#include "tools/fleet/pair_levels.hpp"

namespace scratchmark {
namespace {

using Pairs = std::vector<MeasuredPair*>;

struct SpeedRange {
  double slowest = 0;
  double fastest = 0;
  std::size_t pairs = 0;
};

std::map<std::uint32_t, SpeedRange> ranges_by_gpu(const Pairs& pairs) {
  std::map<std::uint32_t, SpeedRange> ranges;
  for (const MeasuredPair* pair : pairs) {
    for (const std::uint32_t gpu : {pair->first, pair->second}) {
      SpeedRange& range = ranges.try_emplace(gpu, SpeedRange{pair->value, pair->value}).first->second;
      range = {std::min(range.slowest, pair->value), std::max(range.fastest, pair->value), range.pairs + 1};
    }
  }
  return ranges;
}

/// The lowest speed that every GPU has with some partner. Wiring repeats, so that speed is by design. A sample of the
/// pairs may lack a GPU's slow ones, so it need reach only half of the GPUs.
double speed_that_all_have(const std::map<std::uint32_t, SpeedRange>& ranges, bool is_sampled) {
  std::vector<double> slowest;
  slowest.reserve(ranges.size());
  for (const auto& [gpu, range] : ranges) slowest.push_back(range.slowest);
  std::ranges::sort(slowest);
  return is_sampled ? slowest[(slowest.size() - 1) / 2] : slowest.back();
}

std::vector<std::uint32_t> alone_on_numa_node(const PairMatrix& matrix,
                                              const std::map<std::uint32_t, SpeedRange>& gpus) {
  std::map<std::string, std::vector<std::uint32_t>> by_node;
  for (const auto& [gpu, range] : gpus)
    by_node[matrix.gpus[gpu].card->device.properties.get("numa_node").to_string()].push_back(gpu);
  std::vector<std::uint32_t> alone;
  for (const auto& [node, members] : by_node) {
    if (members.size() == 1 && by_node.size() < gpus.size()) alone.push_back(members.front());
  }
  return alone;
}

/// A broken bridge leaves two GPUs with the ordinary speed, which no single pair shows as slow.
void doubt_missing_fast_links(const PairMatrix& matrix, const std::map<std::uint32_t, SpeedRange>& ranges,
                              Topology& topology) {
  std::vector<double> fastest;
  fastest.reserve(ranges.size());
  for (const auto& [gpu, range] : ranges) fastest.push_back(range.fastest);
  std::ranges::sort(fastest);
  const double usual = fastest[(fastest.size() - 1) / 2];
  TopologyDoubt doubt;
  double best = 0;
  for (const auto& [gpu, range] : ranges) {
    if (range.fastest >= usual * (1 - (2 * level_width))) continue;
    doubt.gpus.push_back(gpu);
    best = std::max(best, range.fastest);
  }
  if (doubt.gpus.empty()) return;
  doubt.text = fmt::format("their fastest pair has {:.4g} {} where most GPUs of the host have one of {:.4g}", best,
                           matrix.stored_case->metric.unit, usual);
  topology.doubts.push_back(std::move(doubt));
}

/// Holds a host's pairs against its slowest speed by design. GPUs that are slow with every partner would pass for
/// such a speed, so they are set aside first.
void expect_of_lone_host(const PairMatrix& matrix, const Pairs& pairs, Topology& topology) {
  const auto all = ranges_by_gpu(pairs);
  if (pairs.size() < 2) return;
  const bool is_sampled = 2 * pairs.size() < all.size() * (all.size() - 1);
  Pairs healthy = pairs;
  double level = 0;
  for (;;) {
    const auto ranges = ranges_by_gpu(healthy);
    level = speed_that_all_have(ranges, is_sampled);
    const auto is_behind = [&](std::uint32_t gpu) { return ranges.at(gpu).fastest * (1 - level_width) <= level; };
    Pairs rest = healthy;
    std::erase_if(rest, [&](const MeasuredPair* pair) { return is_behind(pair->first) || is_behind(pair->second); });
    const std::size_t ahead = ranges_by_gpu(rest).size();
    const bool are_all_fast =
        std::ranges::all_of(rest, [&](const MeasuredPair* pair) { return pair->value * (1 - level_width) > level; });
    // Two GPUs that are ahead of more than one other are just a bridge.
    const bool is_reference = ahead > 2 ? are_all_fast || 2 * ahead > ranges.size() : ahead == 2 && all.size() == 3;
    if (rest.size() == healthy.size() || !is_reference || (is_sampled && rest.size() < ahead)) break;
    healthy = std::move(rest);
  }
  std::vector<double> near;
  std::size_t faster = 0;
  for (const MeasuredPair* pair : healthy) {
    if (pair->value * (1 - level_width) > level) {
      ++faster;
    } else if (pair->value >= level * (1 - level_width)) {
      near.push_back(pair->value);
    }
  }
  const double expected = median(near);
  for (MeasuredPair* pair : pairs) pair->expected = expected;
  const std::size_t agreeing = ranges_by_gpu(healthy).size();
  topology.lone_hosts.push_back({.host = matrix.gpus[pairs.front()->first].host,
                                 .is_uneven = faster > 0,
                                 .lacks_majority = all.size() <= 3 || 2 * agreeing <= all.size(),
                                 .remote_gpus = alone_on_numa_node(matrix, all)});
  if (!is_sampled && faster > 0) doubt_missing_fast_links(matrix, all, topology);
}

}  // namespace

void expect_within_nodes(PairMatrix& matrix, Topology& topology) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>, Pairs> kinds;
  std::map<std::uint32_t, Pairs> hosts;
  for (MeasuredPair& pair : matrix.within.pairs) {
    const PairGpu& first = matrix.gpus[pair.first];
    const PairGpu& second = matrix.gpus[pair.second];
    kinds[{first.layout, first.slot, second.layout, second.slot}].push_back(&pair);
    hosts[first.host].push_back(&pair);
  }
  for (const auto& [kind, pairs] : kinds) {
    if (pairs.size() < 2) continue;
    std::vector<double> values(pairs.size());
    std::ranges::transform(pairs, values.begin(), &MeasuredPair::value);
    const double level = healthy_level(std::move(values));
    for (MeasuredPair* pair : pairs) pair->expected = level;
  }
  for (const auto& [host, pairs] : hosts) {
    if (std::ranges::none_of(pairs, &MeasuredPair::is_judged)) expect_of_lone_host(matrix, pairs, topology);
  }
}

}  // namespace scratchmark
