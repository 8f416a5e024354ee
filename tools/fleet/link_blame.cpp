#include "tools/fleet/link_blame.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "common/statistics.hpp"

namespace scratchmark {
namespace {

/// A suspect explains its pairs if this share of those that could show its fault do.
constexpr double min_share = 0.9;

/// Indices into a PairSet.
using Indices = std::vector<std::uint32_t>;

struct Candidate {
  Suspect suspect;
  std::uint32_t first;
  std::uint32_t second;
  Indices pairs{};
};

/// Assigns blame within one scope.
class Inquiry {
 public:
  Inquiry(const PairMatrix& matrix, const PairSet& set, double min_drop, std::vector<Blame>& blames)
      : matrix_{matrix},
        set_{set},
        is_within_{&set == &matrix.within},
        min_drop_{min_drop},
        blames_{blames},
        explained_(set.pairs.size()) {
    list_candidates();
  }

  /// The suspects that are slow with nearly every partner. Those that alone explain the most go first, so a healthy GPU
  /// whose few partners are all slow has nothing left to explain.
  void blame_consistent() {
    std::vector<std::pair<const Candidate*, Indices>> charged;
    std::vector<std::uint8_t> claims(set_.pairs.size());
    for (const Candidate& candidate : candidates_) {
      Indices affected = case_against(candidate);
      for (const std::uint32_t index : affected) ++claims[index];
      if (!affected.empty()) charged.emplace_back(&candidate, std::move(affected));
    }
    std::multimap<double, const Candidate*, std::greater<>> by_weight;
    for (const auto& [candidate, affected] : charged) {
      double weight = 0;
      for (const std::uint32_t index : affected) weight += 1.0 / claims[index];
      by_weight.emplace(weight, candidate);
    }
    for (const auto& [weight, candidate] : by_weight) {
      if (const Indices affected = case_against(*candidate); !affected.empty()) blame(*candidate, affected);
    }
  }

  /// A GPU or a node that the other scope has blamed also explains its slow pairs here.
  void extend_earlier_blame() {
    for (const Candidate& candidate : candidates_) {
      const Blame* earlier = earlier_blame(candidate);
      if (earlier == nullptr || earlier->suspect != candidate.suspect) continue;
      if (const Indices slow = slow_among(candidate.pairs); !slow.empty()) blame(candidate, slow);
    }
  }

  /// The suspects that are slow with some partners, and far more often than the others are.
  void blame_frequent() {
    for (const Suspect suspect : {Suspect::gpu, Suspect::node}) {
      std::multimap<std::size_t, const Candidate*, std::greater<>> by_count;
      std::size_t ends = 0;
      for (const Candidate& candidate : candidates_) {
        if (candidate.suspect == suspect)
          ends += by_count.emplace(slow_among(candidate.pairs).size(), &candidate)->first;
      }
      for (const auto& [count, candidate] : by_count) {
        const Indices slow = slow_among(candidate->pairs);
        const double usual =
            static_cast<double>(ends - std::min(ends, 2 * slow.size())) / static_cast<double>(by_count.size());
        const bool stands_out = static_cast<double>(slow.size()) >= 3 + (is_within_ ? 0 : 4 * usual);
        const bool is_of_a_node = !is_within_ && 10 * slow.size() >= candidate->pairs.size() && spans(*candidate, slow);
        if (stands_out && (suspect == Suspect::gpu || is_of_a_node)) blame(*candidate, slow);
      }
    }
  }

  void blame_links() {
    Indices slow;
    std::vector<bool> proven(matrix_.gpus.size());
    for (std::uint32_t index = 0; index < set_.pairs.size(); ++index) {
      const MeasuredPair& pair = set_.pairs[index];
      if (!set_.is_slow(pair)) {
        proven[pair.first] = proven[pair.second] = true;
      } else if (!explained_[index]) {
        slow.push_back(index);
      }
    }
    // So many are congestion, as from static routing, and a list of them would change with every run.
    if (!is_within_ && slow.size() > std::max<std::size_t>(4, matrix_.gpus.size() / 8)) {
      blames_.push_back(
          {.suspect = Suspect::network, .between = {slow.size(), set_.pairs.size()}, .typical = typical_of(slow)});
      return;
    }
    for (const std::uint32_t index : slow) {
      const MeasuredPair& pair = set_.pairs[index];
      blame({Suspect::link, pair.first, pair.second, {index}}, {index});
      if (!proven[pair.first] || !proven[pair.second])
        blames_.back().unproven = proven[pair.first] ? pair.second : pair.first;
    }
  }

 private:
  [[nodiscard]] std::uint32_t host_of(std::uint32_t gpu) const { return matrix_.gpus[gpu].host; }

  void list_candidates() {
    std::map<std::tuple<Suspect, std::uint32_t, std::uint32_t>, Candidate> found;
    const auto add = [&](Suspect suspect, std::uint32_t first, std::uint32_t second, std::uint32_t index) {
      const auto key = suspect == Suspect::gpu ? std::tuple{suspect, first, second}
                                               : std::tuple{suspect, host_of(first), host_of(second)};
      found.try_emplace(key, Candidate{suspect, first, second}).first->second.pairs.push_back(index);
    };
    for (std::uint32_t index = 0; index < set_.pairs.size(); ++index) {
      const MeasuredPair& pair = set_.pairs[index];
      if (!pair.is_judged()) continue;
      add(Suspect::gpu, pair.first, pair.first, index);
      add(Suspect::gpu, pair.second, pair.second, index);
      add(Suspect::node, pair.first, pair.first, index);
      if (is_within_) continue;
      add(Suspect::node, pair.second, pair.second, index);
      add(Suspect::route, pair.first, pair.second, index);
    }
    for (auto& [key, candidate] : found) candidates_.push_back(std::move(candidate));
  }

  [[nodiscard]] Indices slow_among(const Indices& pairs) const {
    Indices slow;
    std::ranges::copy_if(pairs, std::back_inserter(slow),
                         [&](std::uint32_t index) { return !explained_[index] && set_.is_slow(set_.pairs[index]); });
    return slow;
  }

  /// Whether the pairs are too varied for a smaller suspect to explain them.
  [[nodiscard]] bool spans(const Candidate& candidate, const Indices& pairs) const {
    if (pairs.size() < 2) return false;
    if (candidate.suspect == Suspect::gpu) return true;
    std::map<std::uint32_t, std::size_t> by_gpu;
    std::set<std::uint32_t> hosts;
    for (const std::uint32_t index : pairs) {
      for (const std::uint32_t gpu : {set_.pairs[index].first, set_.pairs[index].second}) {
        ++by_gpu[gpu];
        hosts.insert(host_of(gpu));
      }
    }
    const bool share_a_gpu = std::ranges::any_of(by_gpu, [&](const auto& one) { return one.second == pairs.size(); });
    return !share_a_gpu && (candidate.suspect == Suspect::route || is_within_ || hosts.size() > 2);
  }

  /// A slow node's pairs under its own switch can pass for healthy pairs across switches, so for a node it is enough
  /// that each of its GPUs is slow in most of its pairs.
  [[nodiscard]] bool slows_each_gpu(const Candidate& candidate, const Indices& affected) const {
    if (candidate.suspect != Suspect::node || is_within_) return false;
    std::map<std::uint32_t, int> balance;
    for (const std::uint32_t index : candidate.pairs) {
      const MeasuredPair& pair = set_.pairs[index];
      const std::uint32_t own = host_of(pair.first) == host_of(candidate.first) ? pair.first : pair.second;
      if (!explained_[index]) balance[own] += std::ranges::binary_search(affected, index) ? 1 : -1;
    }
    return std::ranges::all_of(balance, [](const auto& one) { return one.second > 0; });
  }

  /// The unexplained pairs that the candidate slows, or none if it does not explain its pairs.
  [[nodiscard]] Indices case_against(const Candidate& candidate) const {
    Indices affected;
    std::vector<double> values;
    std::vector<double> ratios;
    std::vector<double> levels_reached;
    for (const std::uint32_t index : candidate.pairs) {
      const MeasuredPair& pair = set_.pairs[index];
      if (explained_[index]) continue;
      if (pair.ratio() < 1 - (min_drop_ / 2)) {
        affected.push_back(index);
        values.push_back(pair.value);
        ratios.push_back(pair.ratio());
      } else {
        levels_reached.push_back(pair.expected);
      }
    }
    if (affected.size() < 2) return {};
    // The standard error of a median is 1.25 times that of a mean.
    const double chance = 1.25 * set_.noise / std::sqrt(static_cast<double>(affected.size()));
    if (median(ratios) >= 1 - std::max(min_drop_, std::min(chance, set_.limit))) return {};
    const auto explains = [&](const Indices& own, std::size_t others) {
      return static_cast<double>(own.size()) >= min_share * static_cast<double>(own.size() + others) &&
             spans(candidate, own);
    };
    if (explains(affected, levels_reached.size())) return affected;
    if (slows_each_gpu(candidate, affected) && spans(candidate, affected)) return affected;
    // A fault that caps the speed leaves slower kinds of pair as they were, so those do not speak for the suspect.
    const auto above_cap = std::ranges::count_if(
        levels_reached, [cap = median(values), this](double level) { return level * (1 - min_drop_) > cap; });
    Indices slow = slow_among(affected);
    return explains(slow, static_cast<std::size_t>(above_cap)) ? slow : Indices{};
  }

  [[nodiscard]] Blame* earlier_blame(const Candidate& candidate) const {
    const auto found = std::ranges::find_if(blames_, [&](const Blame& one) {
      if (one.suspect == Suspect::gpu) return candidate.suspect == Suspect::gpu && one.first == candidate.first;
      return one.suspect == Suspect::node && host_of(one.first) == host_of(candidate.first) &&
             (candidate.suspect == Suspect::node || candidate.suspect == Suspect::gpu);
    });
    return found == blames_.end() ? nullptr : &*found;
  }

  [[nodiscard]] MeasuredPair typical_of(Indices pairs) const {
    const auto middle = pairs.begin() + (std::ssize(pairs) / 2);
    std::ranges::nth_element(pairs, middle, {}, [&](std::uint32_t index) { return set_.pairs[index].ratio(); });
    return set_.pairs[*middle];
  }

  void blame(const Candidate& candidate, const Indices& slow) {
    Blame* blame = earlier_blame(candidate);
    if (blame == nullptr) {
      blame = &blames_.emplace_back(Blame{candidate.suspect, candidate.first, candidate.second});
      blame->typical = typical_of(slow);
    }
    Blame::Count& count = is_within_ ? blame->within : blame->between;
    count.slow += slow.size();
    count.all = std::max({count.all, candidate.pairs.size(), count.slow});
    for (const std::uint32_t index : slow) explained_[index] = true;
  }

  const PairMatrix& matrix_;
  const PairSet& set_;
  bool is_within_;
  double min_drop_;
  std::vector<Blame>& blames_;
  std::vector<Candidate> candidates_;
  std::vector<bool> explained_;
};

/// Several slow routes of one node are that node's fault.
void merge_routes(const PairMatrix& matrix, std::vector<Blame>& blames) {
  constexpr std::size_t min_routes = 3;
  const auto host_of = [&](std::uint32_t gpu) { return matrix.gpus[gpu].host; };
  for (;;) {
    std::vector<std::size_t> routes(matrix.hosts.size());
    for (const Blame& one : blames) {
      if (one.suspect != Suspect::route) continue;
      ++routes[host_of(one.first)];
      ++routes[host_of(one.second)];
    }
    const auto most = std::ranges::max_element(routes);
    if (most == routes.end() || *most < min_routes) return;
    const auto host = static_cast<std::uint32_t>(most - routes.begin());
    const auto gpu =
        static_cast<std::uint32_t>(std::ranges::find(matrix.gpus, host, &PairGpu::host) - matrix.gpus.begin());
    Blame node{Suspect::node, gpu, gpu};
    node.between.all =
        static_cast<std::size_t>(std::ranges::count_if(matrix.between.pairs, [&](const MeasuredPair& pair) {
          return host_of(pair.first) == host || host_of(pair.second) == host;
        }));
    std::erase_if(blames, [&](const Blame& one) {
      const bool is_part = one.suspect == Suspect::route || one.suspect == Suspect::node;
      if (!is_part || (host_of(one.first) != host && host_of(one.second) != host)) return false;
      node.between.slow += one.between.slow;
      if (one.suspect == Suspect::node) node.within = one.within;
      node.typical = one.typical;
      return true;
    });
    blames.push_back(node);
  }
}

}  // namespace

std::string_view to_string(Suspect suspect) {
  constexpr auto words = std::to_array<std::string_view>({"link", "gpu", "node", "route", "network"});
  return words.at(static_cast<std::size_t>(suspect));
}

std::vector<Blame> assign_blame(const PairMatrix& matrix, double min_drop) {
  std::vector<Blame> blames;
  std::array scopes{Inquiry{matrix, matrix.between, min_drop, blames},
                    Inquiry{matrix, matrix.within, min_drop, blames}};
  for (Inquiry& scope : scopes) scope.blame_consistent();
  merge_routes(matrix, blames);
  for (const auto step : {&Inquiry::blame_frequent, &Inquiry::extend_earlier_blame, &Inquiry::blame_links}) {
    for (Inquiry& scope : scopes) (scope.*step)();
  }
  return blames;
}

}  // namespace scratchmark
