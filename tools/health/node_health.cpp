#include "tools/health/node_health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "common/timestamp.hpp"
#include "tools/health/device_health.hpp"

namespace scratchmark {
namespace {

std::int64_t start_of(const NodeRun& node) { return parse_timestamp(node.run.started).value_or(0); }

/// As opposed to falling back to the CPU because no GPU was found.
bool chose_cpu(const NodeRun& node) {
  return node.measured_cpu && node.gpus.empty() && std::ranges::any_of(node.run.command, [](const std::string& word) {
           const std::string lowered = to_lower(word);
           return lowered == "host" || lowered == "--device=host" || lowered == "-dhost";
         });
}

class Round {
 public:
  [[nodiscard]] bool ends_before(const NodeRun& next) const {
    if (runs_.empty()) return false;
    const auto measures_again = [&](const NodeRun::Gpu& gpu) { return places_.contains(gpu.place); };
    // A rank that found no GPU does not start a new round.
    const bool is_rank =
        !next.run.properties.get("rank").is_null() && start_of(next) - start_of(*runs_.back()) <= launch_seconds;
    return (!is_rank && (next.gpus.empty() || places_.empty())) || std::ranges::any_of(next.gpus, measures_again) ||
           start_of(next) - start_of(*runs_.back()) > max_pause_in_a_job_seconds;
  }

  void add(const NodeRun& node) {
    runs_.push_back(&node);
    for (const NodeRun::Gpu& gpu : node.gpus) {
      places_.insert(gpu.place);
      slots_.insert(gpu.slot);
    }
    max_in_a_run_ = std::max(max_in_a_run_, node.gpus.size());
    visible_ = std::max(visible_, node.gpus_visible);
  }

  [[nodiscard]] const std::vector<const NodeRun*>& runs() const { return runs_; }

  [[nodiscard]] std::size_t measured() const { return std::max(max_in_a_run_, slots_.size()); }

  [[nodiscard]] std::size_t visible() const { return visible_; }

  /// Runs that began far apart may be separate jobs, each of which was given a GPU of its own.
  [[nodiscard]] std::size_t measured_at_one_time() const {
    return start_of(*runs_.back()) - start_of(*runs_.front()) <= launch_seconds ? measured() : max_in_a_run_;
  }

 private:
  /// The ranks of a job start within this time.
  static constexpr std::int64_t launch_seconds = 120;

  std::vector<const NodeRun*> runs_;
  std::set<std::string_view> places_;
  std::set<std::string_view> slots_;
  std::size_t max_in_a_run_ = 0;
  std::size_t visible_ = 0;
};

/// The runs that show which GPUs the host has, oldest first.
std::vector<const NodeRun*> telling_runs(std::vector<const NodeRun*> runs) {
  if (std::ranges::any_of(runs, [](const NodeRun* run) { return !run->gpus.empty(); }))
    std::erase_if(runs, [](const NodeRun* run) { return chose_cpu(*run); });
  if (!std::ranges::all_of(runs, &NodeRun::is_from_timer))
    std::erase_if(runs, [](const NodeRun* run) { return run->is_from_timer(); });
  if (!std::ranges::all_of(runs, &NodeRun::is_collective))
    std::erase_if(runs, [](const NodeRun* run) { return run->is_collective; });
  return runs;
}

void count_gpus(Node& node, EarlierJobs earlier_jobs) {
  std::ranges::stable_sort(node.runs, {}, [](const NodeRun* run) { return std::string_view{run->run.started}; });
  const std::vector<const NodeRun*> runs = telling_runs(node.runs);
  std::vector<const RunRecord*> records(runs.size());
  std::ranges::transform(runs, records.begin(), [](const NodeRun* run) { return &run->run; });
  const std::string_view since = earlier_jobs == EarlierJobs::counted ? "" : start_of_latest_job(records);
  Round round;
  std::set<std::string_view> places;
  for (const NodeRun* run : runs) {
    if (round.ends_before(*run)) round = {};
    round.add(*run);
    for (const NodeRun::Gpu& gpu : run->gpus) {
      if (run->run.started >= since || run->imported) places.insert(gpu.place);
    }
    if (!run->gpus.empty()) node.model = to_lower(run->gpus.front().model);
    // Another tool's log lists whichever GPUs it was given.
    if (run->imported) continue;
    node.max_measured = std::max(node.max_measured, round.measured_at_one_time());
    node.max_gpus = std::max({node.max_gpus, node.max_measured, round.visible()});
  }
  node.latest_round = round.runs();
  node.gpus = std::max(round.measured(), round.visible());
  node.gpus_measured = std::min(node.gpus, places.size());
}

}  // namespace

std::string_view start_of_latest_job(std::span<const RunRecord* const> runs) {
  const auto start = [](const RunRecord* run) { return parse_timestamp(run->started).value_or(0); };
  const Value& job = runs.back()->properties.get("job");
  const auto is_of_the_job = [&](const RunRecord* run) { return !job.is_null() && run->properties.get("job") == job; };
  // The tasks of a job array have an id each, so an id counts only if several runs share it.
  if (std::ranges::count_if(runs, is_of_the_job) > 1) return (*std::ranges::find_if(runs, is_of_the_job))->started;
  std::size_t first = runs.size() - 1;
  while (first > 0 && start(runs[first]) - start(runs[first - 1]) <= max_pause_in_a_job_seconds) --first;
  return runs[first]->started;
}

std::string_view start_of_latest_job(const CardRuns& runs) {
  std::vector<const RunRecord*> records(runs.size());
  std::ranges::transform(runs, records.begin(), [](const CardRun* card) { return &card->run; });
  return start_of_latest_job(records);
}

bool Node::is_cpu_by_choice() const { return chose_cpu(latest()); }

GpuCount Node::gpus_to_match(const Node& other, std::string_view source) const {
  if (is_cpu_by_choice()) return {0, source};
  return {latest().gpus_visible == 0 ? other.max_measured : other.max_gpus, source, other.max_measured};
}

bool are_one_job(const std::map<std::string, Node>& nodes) {
  std::vector<std::int64_t> starts;
  starts.reserve(nodes.size());
  for (const auto& [name, node] : nodes) starts.push_back(start_of(node.latest()));
  return starts.size() > 1 && std::ranges::max(starts) - std::ranges::min(starts) <= max_pause_in_a_job_seconds;
}

std::vector<SlotHistory> slot_histories(const std::vector<CardRuns>& cards) {
  constexpr std::int64_t shortest_swap_seconds = 600;
  const auto start = [](const CardRun* card) { return parse_timestamp(card->run.started).value_or(0); };
  const auto slot = [](const CardRuns& runs) {
    const CardRun& card = *runs.back();
    // Without a host name, as in some imports, two files cannot be assumed to mean the same slot.
    return slot_key(card.run, card.device) + model_of(card.device) + (card.run.host.empty() ? card.path.native() : "");
  };
  std::map<std::string, std::size_t> newest;
  for (std::size_t index = 0; index < cards.size(); ++index) {
    std::size_t& holder = newest.try_emplace(slot(cards[index]), index).first->second;
    if (start(cards[index].back()) > start(cards[holder].back())) holder = index;
  }
  std::vector<SlotHistory> holders(cards.size());
  for (std::size_t index = 0; index < cards.size(); ++index) {
    const std::size_t holder = newest.at(slot(cards[index]));
    if (start(cards[holder].front()) - start(cards[index].back()) > shortest_swap_seconds) {
      holders[holder].predecessors.push_back(cards[index]);
    } else {
      holders[index].runs = cards[index];
    }
  }
  std::erase_if(holders, [](const SlotHistory& one) { return one.runs.empty(); });
  return holders;
}

std::map<std::string, Node> nodes_of(const NodeRuns& runs, EarlierJobs earlier_jobs) {
  std::map<std::string, Node> nodes;
  for (const NodeRun& run : runs)
    nodes.try_emplace(to_lower(run.run.host), Node{run.run.host}).first->second.runs.push_back(&run);
  for (auto& [name, node] : nodes) count_gpus(node, earlier_jobs);
  return nodes;
}

std::vector<Evidence> diagnose(const Node& node, const GpuCount& reference, const Waivers& waivers) {
  std::vector<Evidence> evidence;
  const NodeRun& latest = node.latest();
  // A run that was stopped before it found its devices does not say how many there are.
  const bool has_counted = latest.has_device() || latest.complete;
  const bool is_compared = has_counted && !latest.imported && !waivers.has("devices");
  if (is_compared && node.gpus < reference.gpus) {
    const std::string found = node.gpus == 0 && latest.measured_cpu ? "it measured its processor and no GPU"
                                                                    : "it has " + counted(node.gpus, "GPU");
    evidence.push_back({Symptom::missing, fmt::format("{} against {} of {} (if intended: --waive devices)", found,
                                                      reference.gpus, reference.source)});
  } else if (is_compared && node.gpus_measured < reference.measured) {
    evidence.push_back(
        {Symptom::skipped, fmt::format("its latest job measured {} against {} of {} (if intended: --waive devices)",
                                       counted(node.gpus_measured, "GPU"), reference.measured, reference.source)});
  }
  for (const NodeRun* run : node.latest_round) {
    for (const Finding& check : run->checks) {
      if (std::optional<Evidence> failure = evidence_in(check)) evidence.push_back(std::move(*failure));
    }
    if (run->has_device() || !run->checks.empty()) continue;
    evidence.push_back(run->complete ? Evidence{Symptom::failed, "it has no device"}
                                     : Evidence{Symptom::incomplete, why_incomplete(run->run)});
  }
  for (Evidence& one : evidence) one.host = node.name;
  sort_worst_first(evidence);
  return evidence;
}

}  // namespace scratchmark
