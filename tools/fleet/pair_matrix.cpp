#include "tools/fleet/pair_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "common/text.hpp"

namespace scratchmark {
namespace {

constexpr std::size_t usual_slots = 8;

struct RankResult {
  const CardRun* card;
  const Figure* figure;
  /// An index into PairMatrix::gpus.
  std::uint32_t gpu = 0;
};

struct JobResults {
  const CollectiveJob* job = nullptr;
  std::string_view started{};
  std::map<std::uint64_t, RankResult> ranks{};
};

std::string address_of(const CardRun& card) { return to_lower(card.device.properties.get("pci_address").to_string()); }

/// Orders n2 before n10.
auto natural_order(std::string_view name) { return std::pair{name.size(), to_lower(name)}; }

std::uint32_t index_of(std::map<std::string, std::uint32_t>& indices, const std::string& key) {
  return indices.try_emplace(key, static_cast<std::uint32_t>(indices.size())).first->second;
}

/// Newest first.
std::vector<JobResults> jobs_of(const CardRuns& cards, const StoredCase* stored_case) {
  std::map<std::string_view, JobResults> by_id;
  for (const CardRun* card : cards) {
    for (const Figure& figure : card->figures) {
      if (figure.stored_case != stored_case || !figure.is_ok() || figure.rank == nullptr) continue;
      JobResults& job = by_id[figure.rank->job->id];
      job.job = figure.rank->job;
      job.started = std::max<std::string_view>(job.started, card->run.started);
      job.ranks.try_emplace(figure.rank->rank, RankResult{card, &figure});
    }
  }
  std::vector<JobResults> jobs;
  jobs.reserve(by_id.size());
  for (auto& [id, job] : by_id) jobs.push_back(std::move(job));
  std::ranges::stable_sort(jobs, std::greater{}, &JobResults::started);
  return jobs;
}

/// Gives each GPU one index, whichever jobs it was in and whatever its rank there.
void list_gpus(std::vector<JobResults>& jobs, PairMatrix& matrix) {
  std::map<std::pair<std::string, std::size_t>, std::vector<RankResult*>> by_place;
  for (JobResults& job : jobs) {
    // Several ranks may share a GPU.
    std::map<std::string, std::size_t> sharers;
    for (auto& [rank, result] : job.ranks) {
      const std::string slot = slot_key(result.card->run, result.card->device);
      by_place[{slot, sharers[slot]++}].push_back(&result);
    }
  }
  std::vector<std::vector<RankResult*>> gpus;
  gpus.reserve(by_place.size());
  for (auto& [place, results] : by_place) gpus.push_back(std::move(results));
  std::ranges::stable_sort(gpus, {}, [](const std::vector<RankResult*>& results) {
    const CardRun& card = *results.front()->card;
    return std::tuple{natural_order(card.run.host), address_of(card), natural_order(id_in_run(card.device))};
  });
  std::map<std::string, std::uint32_t> models;
  for (const std::vector<RankResult*>& results : gpus) {
    const CardRun& card = *results.front()->card;
    if (matrix.hosts.empty() || to_lower(matrix.hosts.back()) != to_lower(card.run.host))
      matrix.hosts.push_back(card.run.host);
    for (RankResult* result : results) result->gpu = static_cast<std::uint32_t>(matrix.gpus.size());
    matrix.gpus.push_back({.card = &card,
                           .host = static_cast<std::uint32_t>(matrix.hosts.size() - 1),
                           .model = index_of(models, to_lower(model_of(card.device)))});
  }
}

/// Where hosts share their PCI addresses, those are the slots, which stay right if a host has only some of its GPUs in
/// the job. Otherwise a GPU's position is, and only hosts with as many GPUs are alike.
void assign_slots(PairMatrix& matrix) {
  struct Addresses {
    std::set<std::string> all;
    std::set<std::pair<std::uint32_t, std::string>> by_host;
    std::size_t gpus = 0;
    std::size_t max_in_a_host = 0;

    [[nodiscard]] bool are_slots() const {
      return !all.contains("") && by_host.size() == gpus && all.size() < gpus && max_in_a_host > 1 &&
             all.size() <= std::max(max_in_a_host, usual_slots);
    }
  };
  std::vector<std::size_t> counts(matrix.hosts.size());
  std::map<std::uint32_t, Addresses> by_model;
  for (PairGpu& gpu : matrix.gpus) {
    gpu.slot = static_cast<std::uint32_t>(counts[gpu.host]++);
    Addresses& addresses = by_model[gpu.model];
    addresses.all.insert(address_of(*gpu.card));
    addresses.by_host.emplace(gpu.host, address_of(*gpu.card));
    ++addresses.gpus;
    addresses.max_in_a_host = std::max(addresses.max_in_a_host, counts[gpu.host]);
  }
  std::map<std::string, std::uint32_t> layouts;
  for (PairGpu& gpu : matrix.gpus) {
    const Addresses& addresses = by_model[gpu.model];
    if (addresses.are_slots()) {
      const auto found = addresses.all.find(address_of(*gpu.card));
      gpu.slot = static_cast<std::uint32_t>(std::distance(addresses.all.begin(), found));
    }
    gpu.layout = index_of(layouts, fmt::format("{} {}", gpu.model, addresses.are_slots() ? 0 : counts[gpu.host]));
  }
}

bool is_same_pair(const MeasuredPair& one, const MeasuredPair& other) {
  return one.first == other.first && one.second == other.second;
}

/// Of equal pairs, keeps the first.
void sort_and_deduplicate(std::vector<MeasuredPair>& pairs) {
  std::ranges::stable_sort(pairs, {}, [](const MeasuredPair& pair) { return std::pair{pair.first, pair.second}; });
  pairs.erase(std::ranges::unique(pairs, is_same_pair).begin(), pairs.end());
}

std::vector<MeasuredPair> pairs_of(const JobResults& job) {
  std::unordered_map<std::uint64_t, std::uint32_t> gpus;
  for (const auto& [rank, result] : job.ranks) {
    if (!result.figure->has_flag(flag::shared)) gpus.emplace(rank, result.gpu);
  }
  std::vector<MeasuredPair> pairs;
  for (const auto& [rank, result] : job.ranks) {
    if (!gpus.contains(rank)) continue;
    for (const RankFigure::Link& link : result.figure->rank->links) {
      const auto peer = gpus.find(link.rank);
      if (peer == gpus.end() || peer->second == result.gpu) continue;
      pairs.push_back({std::min(result.gpu, peer->second), std::max(result.gpu, peer->second), link.value});
    }
  }
  std::ranges::sort(pairs, {}, &MeasuredPair::value);
  sort_and_deduplicate(pairs);
  return pairs;
}

/// `newer` holds the hosts of later jobs, in lower case.
void add_absent_ranks(const JobResults& job, const std::set<std::string>& newer, PairMatrix& matrix) {
  std::map<std::string, std::uint64_t> by_host;
  std::uint64_t known = job.ranks.size();
  for (const auto& [rank, peer] : job.job->peers) {
    if (job.ranks.contains(rank)) continue;
    ++known;
    if (!newer.contains(to_lower(peer.host))) ++by_host[peer.host];
  }
  if (known < job.job->ranks && newer.empty()) by_host[""] += job.job->ranks - known;
  for (const auto& [host, count] : by_host) matrix.absent.push_back({host, count, job.job->ranks});
}

PairMatrix matrix_of(const CardRuns& cards, const StoredCase* stored_case) {
  PairMatrix matrix{stored_case};
  std::vector<JobResults> jobs = jobs_of(cards, stored_case);
  list_gpus(jobs, matrix);
  assign_slots(matrix);
  // A later job across hosts replaces all earlier pairs of those hosts with others, as after a repair.
  std::set<std::uint32_t> measured_across;
  std::set<std::string> measured;
  for (const JobResults& job : jobs) {
    const std::size_t before = matrix.within.pairs.size() + matrix.between.pairs.size();
    std::set<std::uint32_t> hosts;
    for (const auto& [rank, result] : job.ranks) hosts.insert(matrix.gpus[result.gpu].host);
    for (const MeasuredPair& pair : pairs_of(job)) {
      const std::uint32_t first = matrix.gpus[pair.first].host;
      const std::uint32_t second = matrix.gpus[pair.second].host;
      if (first == second) {
        matrix.within.pairs.push_back(pair);
      } else if (!measured_across.contains(first) && !measured_across.contains(second)) {
        matrix.between.pairs.push_back(pair);
      }
    }
    const bool adds_pairs = matrix.within.pairs.size() + matrix.between.pairs.size() > before;
    if (adds_pairs || measured.empty()) add_absent_ranks(job, measured, matrix);
    for (const std::uint32_t host : hosts) measured.insert(to_lower(matrix.hosts[host]));
    if (hosts.size() > 1) measured_across.merge(hosts);
  }
  sort_and_deduplicate(matrix.within.pairs);
  return matrix;
}

}  // namespace

std::string PairMatrix::label(std::uint32_t gpu) const {
  const CardRun& card = *gpus[gpu].card;
  const std::string id = id_in_run(card.device);
  const auto of_host = std::ranges::equal_range(gpus, gpus[gpu].host, {}, &PairGpu::host);
  const bool is_ambiguous =
      std::ranges::count(of_host, id, [](const PairGpu& one) { return id_in_run(one.card->device); }) > 1;
  return std::string{trim(fmt::format("{} {} {}", card.run.host, id, is_ambiguous ? address_of(card) : ""))};
}

std::vector<PairMatrix> pair_matrices(const CardRuns& cards) {
  std::map<std::size_t, const StoredCase*> cases;
  // By the GPU and the size of its job.
  std::map<std::pair<std::string, std::uint64_t>, std::vector<RankResult>> tries;
  for (const CardRun* card : cards) {
    const Figure* largest = nullptr;
    for (const Figure& figure : card->figures) {
      const bool has_links = figure.is_ok() && figure.rank != nullptr && !figure.rank->links.empty() &&
                             figure.stored_case->metric.higher_is_better();
      if (has_links && (largest == nullptr || figure.size > largest->size)) largest = &figure;
    }
    if (largest != nullptr)
      tries[{slot_key(card->run, card->device), largest->rank->job->ranks}].push_back({card, largest});
  }
  for (const auto& [place, results] : tries) {
    for (const RankResult& one : results) {
      const auto replaces_it = [&](const RankResult& other) {
        return other.card->run.started > one.card->run.started && other.figure->size >= one.figure->size;
      };
      if (std::ranges::none_of(results, replaces_it))
        cases.emplace(one.figure->stored_case->index, one.figure->stored_case);
    }
  }
  std::vector<PairMatrix> matrices;
  matrices.reserve(cases.size());
  for (const auto& [index, stored_case] : cases) matrices.push_back(matrix_of(cards, stored_case));
  return matrices;
}

}  // namespace scratchmark
