#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "common/statistics.hpp"
#include "tools/fleet/pair_levels.hpp"

namespace scratchmark {
namespace {

using Pairs = std::vector<MeasuredPair*>;

/// Hosts whose joining pairs are within this of each other are joined in one step.
constexpr double step_width = level_width / 2;
/// Hosts that are this far behind the rest are more than a longer path usually explains.
constexpr double gross_loss = 0.3;

/// One step of the hierarchy: the pairs between groups of hosts that the step joins.
struct Tier {
  Pairs pairs{};
  /// Those between two groups that are each faster inside, which is how switches show. A slow host is faster with none.
  Pairs between_groups{};
  /// Most hosts had no faster partner, so this is their ordinary speed.
  bool is_ordinary = false;
  /// Each host's group before the step.
  std::vector<std::uint32_t> groups{};

  [[nodiscard]] const Pairs& by_design() const { return is_ordinary ? pairs : between_groups; }
};

/// Single-linkage clustering of the hosts, fastest pairs first. In a tree of switches it recovers the leaves and what
/// joins them, and a slow pair or GPU does not change it.
class Hierarchy {
 public:
  Hierarchy(const PairMatrix& matrix, Pairs pairs)
      : matrix_{matrix}, open_{std::move(pairs)}, groups_(matrix.hosts.size()), inner_speeds_(matrix.hosts.size()) {
    std::iota(groups_.begin(), groups_.end(), 0U);
    for (const MeasuredPair* pair : open_) hosts_.insert({host_of(pair->first), host_of(pair->second)});
    std::ranges::sort(open_, std::greater{}, &MeasuredPair::value);
  }

  std::vector<Tier> tiers() && {
    std::vector<Tier> tiers;
    while (!open_.empty()) tiers.push_back(step());
    return tiers;
  }

 private:
  [[nodiscard]] std::uint32_t host_of(std::uint32_t gpu) const { return matrix_.gpus[gpu].host; }

  void join(const MeasuredPair& pair) {
    const std::uint32_t kept = groups_[host_of(pair.first)];
    const std::uint32_t gone = groups_[host_of(pair.second)];
    if (kept == gone) return;
    std::ranges::replace(groups_, gone, kept);
    inner_speeds_[kept] = std::max({inner_speeds_[kept], inner_speeds_[gone], pair.value});
  }

  Tier step() {
    Tier tier{.groups = groups_};
    const std::vector<double> speeds = inner_speeds_;
    const double top = open_.front()->value;
    const auto is_in_group = [&](std::uint32_t host) { return speeds[tier.groups[host]] * (1 - step_width) > top; };
    const auto is_placed = [&](std::uint32_t host) { return speeds[tier.groups[host]] > 0; };
    tier.is_ordinary = 2 * std::ranges::count_if(hosts_, is_placed) < std::ssize(hosts_);
    for (const MeasuredPair* pair : open_) {
      if (pair->value < top * (1 - step_width)) break;
      join(*pair);
    }
    std::erase_if(open_, [&](MeasuredPair* pair) {
      const std::uint32_t first = host_of(pair->first);
      const std::uint32_t second = host_of(pair->second);
      if (groups_[first] != groups_[second]) return false;
      tier.pairs.push_back(pair);
      if (is_in_group(first) && is_in_group(second)) tier.between_groups.push_back(pair);
      return true;
    });
    return tier;
  }

  const PairMatrix& matrix_;
  /// The pairs between hosts that are not yet joined, fastest first.
  Pairs open_;
  std::set<std::uint32_t> hosts_;
  std::vector<std::uint32_t> groups_;
  /// By group: its fastest pair, or zero for a single host.
  std::vector<double> inner_speeds_;
};

/// The models and slots at the two ends, in order.
using Kind = std::pair<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::uint32_t, std::uint32_t>>;

Kind kind_of(const PairMatrix& matrix, const MeasuredPair& pair) {
  const std::pair first{matrix.gpus[pair.first].model, matrix.gpus[pair.first].slot};
  const std::pair second{matrix.gpus[pair.second].model, matrix.gpus[pair.second].slot};
  return {std::min(first, second), std::max(first, second)};
}

struct Level {
  double speed = 0;
  std::size_t pairs = 0;
};

std::map<Kind, Level> levels_of(const PairMatrix& matrix, const Pairs& pairs) {
  std::map<Kind, std::vector<double>> values;
  for (const MeasuredPair* pair : pairs) values[kind_of(matrix, *pair)].push_back(pair->value);
  std::map<Kind, Level> levels;
  for (const auto& [kind, of_kind] : values) levels[kind] = {healthy_level(of_kind), of_kind.size()};
  return levels;
}

/// Between two hosts each rail has one pair, which is held against the slower of the other rails.
void expect_of_single_rails(const Pairs& same_rail) {
  std::vector<double> values(same_rail.size());
  std::ranges::transform(same_rail, values.begin(), &MeasuredPair::value);
  std::ranges::sort(values);
  for (MeasuredPair* pair : same_rail) pair->expected = std::max(pair->value, values[values.size() / 4]);
}

/// The medians of some values, and which of them are far below the rest. Empty if over a quarter are.
std::map<std::uint32_t, double> shares_of_laggards(const std::map<std::uint32_t, std::vector<double>>& values,
                                                   double min_loss) {
  std::map<std::uint32_t, double> shares;
  std::vector<double> medians;
  medians.reserve(values.size());
  for (const auto& [key, own] : values) medians.push_back(shares[key] = median(own));
  if (medians.empty()) return shares;
  const double usual = median(medians);
  for (auto& [key, share] : shares) share /= usual;
  std::erase_if(shares, [&](const auto& one) { return one.second >= 1 - min_loss; });
  if (4 * shares.size() > values.size()) shares.clear();
  return shares;
}

/// A slot that is slow on every host is its own kind, and so none of its pairs is slow.
void doubt_rails(const PairMatrix& matrix, const Tier& tier, std::map<std::uint32_t, double>& slow_slots) {
  std::map<std::uint32_t, std::vector<double>> by_slot;
  for (const MeasuredPair* pair : tier.pairs) {
    const PairGpu& first = matrix.gpus[pair->first];
    const PairGpu& second = matrix.gpus[pair->second];
    if (!pair->is_judged() || first.model != second.model) continue;
    for (const PairGpu* end : {&first, &second}) by_slot[end->slot].push_back(pair->expected);
  }
  slow_slots.merge(shares_of_laggards(by_slot, 2 * level_width));
}

std::string names_of(const PairMatrix& matrix, const std::set<std::uint32_t>& hosts) {
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const std::uint32_t host : hosts) names.push_back(matrix.hosts[host]);
  return join_truncated(std::move(names), 4);
}

double median_of(const Pairs& pairs) {
  std::vector<double> values(pairs.size());
  std::ranges::transform(pairs, values.begin(), &MeasuredPair::value);
  return median(values);
}

/// The hosts that the tier joins, outside the largest group that it joins.
std::set<std::uint32_t> outsiders(const PairMatrix& matrix, const Tier& tier, const Pairs& pairs) {
  std::set<std::uint32_t> hosts;
  for (const MeasuredPair* pair : pairs) hosts.insert({matrix.gpus[pair->first].host, matrix.gpus[pair->second].host});
  std::map<std::uint32_t, std::size_t> sizes;
  for (const std::uint32_t host : hosts) ++sizes[tier.groups[host]];
  const std::uint32_t largest = std::ranges::max_element(sizes, {}, [](const auto& one) { return one.second; })->first;
  std::erase_if(hosts, [&](std::uint32_t host) { return tier.groups[host] == largest; });
  return hosts;
}

/// What the hierarchy takes for design but may be a fault. Only all pairs show whether a host has a faster partner.
void doubt_tiers(const PairMatrix& matrix, const std::vector<Tier>& tiers, Topology& topology) {
  const double fastest = median_of(tiers.front().pairs);
  double between_switches = 0;
  for (const Tier& tier : tiers) {
    if (tier.by_design().empty()) continue;
    const double speed = median_of(tier.by_design());
    if (speed > fastest * (1 - level_width)) continue;
    std::vector<std::size_t> sizes(matrix.hosts.size());
    for (const std::uint32_t group : tier.groups) ++sizes[group];
    std::set<std::uint32_t> alone;
    for (const MeasuredPair* pair : tier.pairs) {
      for (const std::uint32_t gpu : {pair->first, pair->second}) {
        if (const std::uint32_t host = matrix.gpus[gpu].host; sizes[tier.groups[host]] == 1) alone.insert(host);
      }
    }
    if (!alone.empty()) {
      topology.doubts.push_back(
          {.gpus = {},
           .text = fmt::format("{}: no partner is faster than {:.0f}% of the fastest pairs, as for a host that is "
                               "alone on its switch",
                               names_of(matrix, alone), 100 * speed / fastest),
           .is_usual = !tier.is_ordinary || speed > fastest * (1 - gross_loss)});
    }
    if (tier.between_groups.empty()) continue;
    const std::set<std::uint32_t> apart = outsiders(matrix, tier, tier.between_groups);
    if (speed < between_switches * (1 - gross_loss) && 3 * apart.size() <= matrix.hosts.size()) {
      topology.doubts.push_back(
          {.gpus = {},
           .text = fmt::format("{} are fast with each other, but reach the rest at {:.0f}% of the speed between other "
                               "groups of hosts: check the uplinks of their switch",
                               names_of(matrix, apart), 100 * speed / between_switches)});
    }
    between_switches = speed;
  }
}

void expect_by_tier(const PairMatrix& matrix, const std::vector<Tier>& tiers) {
  // A tier that only single hosts join keeps the levels of the one above, which makes those hosts slow.
  std::map<Kind, Level> above;
  for (const Tier& tier : tiers) {
    std::map<Kind, Level> levels = levels_of(matrix, tier.by_design());
    std::map<Kind, Level> of_all = levels_of(matrix, tier.pairs);
    if (!levels.empty()) {
      levels.merge(of_all);
      for (const auto& [kind, level] : levels) above[kind] = level;
    }
    for (MeasuredPair* pair : tier.pairs) {
      const Kind kind = kind_of(matrix, *pair);
      const Level& level = above.contains(kind) ? above.at(kind) : of_all.at(kind);
      const bool is_its_own_level = level.pairs == 1 && level.speed == pair->value;
      pair->expected = is_its_own_level ? 0 : level.speed;
    }
  }
}

/// Splits pairs by how far apart another hierarchy puts their hosts.
std::vector<Pairs> split_by_distance(const PairMatrix& matrix, const Pairs& pairs, const std::vector<Tier>& tiers) {
  // The groups before each tier that is slower by design, and not just by noise.
  std::vector<const Tier*> steps;
  double speed = tiers.empty() ? 0 : median_of(tiers.front().pairs);
  for (const Tier& tier : tiers) {
    if (tier.by_design().empty() || median_of(tier.by_design()) > speed * (1 - step_width)) continue;
    speed = median_of(tier.by_design());
    steps.push_back(&tier);
  }
  std::vector<Pairs> parts(steps.size() + 1);
  for (MeasuredPair* pair : pairs) {
    const auto are_apart = [&](const Tier* tier) {
      return tier->groups[matrix.gpus[pair->first].host] != tier->groups[matrix.gpus[pair->second].host];
    };
    parts[static_cast<std::size_t>(std::ranges::count_if(steps, are_apart))].push_back(pair);
  }
  return parts;
}

}  // namespace

void expect_between_nodes(PairMatrix& matrix, Topology& topology) {
  if (matrix.between.pairs.size() < 2) return;
  // A pair on one rail may stay below a switch that other pairs of the same two hosts must cross.
  Pairs same_rail;
  Pairs across_rails;
  for (MeasuredPair& pair : matrix.between.pairs)
    (matrix.gpus[pair.first].slot == matrix.gpus[pair.second].slot ? same_rail : across_rails).push_back(&pair);
  std::map<std::uint32_t, double> slow_slots;
  const auto expect = [&](const Pairs& pairs) {
    std::vector<Tier> tiers = Hierarchy{matrix, pairs}.tiers();
    expect_by_tier(matrix, tiers);
    const auto largest = std::ranges::max_element(tiers, {}, [](const Tier& tier) { return tier.pairs.size(); });
    if (largest != tiers.end()) doubt_rails(matrix, *largest, slow_slots);
    return tiers;
  };
  const std::vector<Tier> tiers = expect(across_rails);
  const std::size_t gpus = matrix.gpus.size();
  if (matrix.hosts.size() == 2) {
    expect_of_single_rails(same_rail);
  } else if (matrix.between.pairs.size() + matrix.within.pairs.size() == gpus * (gpus - 1) / 2) {
    if (!same_rail.empty()) doubt_tiers(matrix, expect(same_rail), topology);
  } else {
    // A sample has too few pairs on one rail to show the switches by themselves.
    for (const Pairs& part : split_by_distance(matrix, same_rail, tiers)) expect(part);
  }
  for (const auto& [slot, share] : slow_slots) {
    const CardRun& example = *std::ranges::find(matrix.gpus, slot, &PairGpu::slot)->card;
    topology.doubts.push_back(
        {.gpus = {},
         .text = fmt::format("on every host, the GPU in the place of {} reaches other hosts at {:.0f}% of the speed of "
                             "the other GPUs: check the switches of its rail",
                             card_label(example), 100 * share)});
  }
}

}  // namespace scratchmark
