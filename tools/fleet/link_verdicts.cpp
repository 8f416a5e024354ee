#include "tools/fleet/link_verdicts.hpp"

#include <fmt/core.h>

#include <map>

#include "common/text.hpp"
#include "tools/fleet/pair_levels.hpp"

namespace scratchmark {
namespace {

/// Where the wiring is in doubt, a smaller drop may be one more kind of link.
constexpr double max_drop_by_design = 0.3;
constexpr std::string_view waiver = "topology";

void set_limit(PairSet& set, const GateRules& rules) {
  constexpr std::size_t max_sample = 20'000;
  constexpr double usual_scatter = 0.03;
  std::vector<double> ratios;
  for (std::size_t index = 0; index < set.pairs.size(); index += 1 + (set.pairs.size() / max_sample)) {
    // A host without peers has faster kinds of pair than the one that it is held against.
    if (const MeasuredPair& pair = set.pairs[index]; pair.is_judged() && pair.ratio() < 1 + (2 * level_width))
      ratios.push_back(pair.ratio());
  }
  if (ratios.empty()) return;
  set.noise =
      estimate_from_peers(ratios, {.scatter = usual_scatter, .readings = static_cast<double>(set.pairs.size())}).noise;
  set.limit = std::max({rules.max_drop, level_width, rules.strict ? 0 : set.noise});
}

class LinkJudge {
 public:
  LinkJudge(PairMatrix& matrix, Fleet& fleet) : matrix_{matrix}, fleet_{fleet} {
    expect_within_nodes(matrix, topology_);
    expect_between_nodes(matrix, topology_);
    set_limit(matrix.within, fleet.rules);
    set_limit(matrix.between, fleet.rules);
    blames_ = assign_blame(matrix, std::max(fleet.rules.max_drop, level_width));
    for (const MeasuredPair& pair : matrix.between.pairs)
      networked_hosts_.insert({matrix.gpus[pair.first].host, matrix.gpus[pair.second].host});
    for (std::size_t index = 0; index < fleet.entries.size(); ++index) {
      if (const CardRun* card = fleet.entries[index].card) device_entries_[place_key(card->run, card->device)] = index;
    }
  }

  void run() {
    pass_judged_devices();
    for (const Blame& blame : blames_) add_verdict(blame);
    for (const TopologyDoubt& doubt : topology_.doubts) add_doubt(doubt);
    add_notes();
  }

 private:
  [[nodiscard]] const CardRun& card_of(std::uint32_t gpu) const { return *matrix_.gpus[gpu].card; }

  [[nodiscard]] FleetEntry* entry_of(std::uint32_t gpu) const {
    const auto found = device_entries_.find(place_key(card_of(gpu).run, card_of(gpu).device));
    return found == device_entries_.end() ? nullptr : &fleet_.entries[found->second];
  }

  void pass_judged_devices() {
    std::vector<bool> judged(matrix_.gpus.size());
    for (const PairSet* set : {&matrix_.within, &matrix_.between}) {
      for (const MeasuredPair& pair : set->pairs) {
        if (pair.is_judged()) judged[pair.first] = judged[pair.second] = true;
      }
    }
    for (std::uint32_t gpu = 0; gpu < judged.size(); ++gpu) {
      FleetEntry* entry = entry_of(gpu);
      if (judged[gpu] && entry != nullptr && entry->verdict == FleetVerdict::no_peers && entry->card->is_collective)
        entry->verdict = FleetVerdict::ok;
    }
  }

  [[nodiscard]] std::size_t measured_pairs() const {
    return matrix_.within.pairs.size() + matrix_.between.pairs.size();
  }
  [[nodiscard]] std::size_t all_pairs() const { return matrix_.gpus.size() * (matrix_.gpus.size() - 1) / 2; }

  [[nodiscard]] bool is_thin_sample() const {
    constexpr std::size_t min_partners = 4;
    return measured_pairs() < all_pairs() && 2 * matrix_.between.pairs.size() < min_partners * matrix_.gpus.size();
  }

  /// Two hosts that are mildly and equally slow, and that a sample of the rounds did not pair.
  [[nodiscard]] bool may_share_a_switch(const Blame& one, const Blame& other) const {
    const double ratio = one.typical.ratio();
    if (ratio < 1 - max_drop_by_design || std::abs(ratio - other.typical.ratio()) > level_width / 2) return false;
    const std::pair<std::uint32_t, std::uint32_t> hosts =
        std::minmax(matrix_.gpus[one.first].host, matrix_.gpus[other.first].host);
    return std::ranges::none_of(matrix_.between.pairs, [&](const MeasuredPair& pair) {
      return std::pair{matrix_.gpus[pair.first].host, matrix_.gpus[pair.second].host} == hosts;
    });
  }

  /// Why the wiring may explain it. Empty if it is a fault.
  [[nodiscard]] std::string doubt_about(const Blame& blame) const {
    if (blame.suspect == Suspect::network) return "congestion gives this, and so does a fault in a switch";
    if (matrix_.gpus.size() <= 3) return "three ranks cannot tell a fault from the wiring; a fourth would settle it";
    if (blame.between.slow != 0) {
      if (is_thin_sample() && blame.within.slow == 0 && blame.typical.ratio() > 1 - max_drop_by_design)
        return "so few rounds do not show the network's switches; more would settle it";
      const auto is_a_host = [&](const Blame& one) {
        const bool is_only_gpu = one.suspect == Suspect::gpu && matrix_.gpus.size() == matrix_.hosts.size();
        return one.between.slow != 0 && (one.suspect == Suspect::node || is_only_gpu);
      };
      const bool has_no_reference = std::ssize(networked_hosts_) - std::ranges::count_if(blames_, is_a_host) < 3;
      if (!is_a_host(blame)) return {};
      if (has_no_reference) return "the two faster hosts may just share a switch; a third would settle it";
      const bool has_twin = std::ranges::any_of(blames_, [&](const Blame& other) {
        return &other != &blame && is_a_host(other) && may_share_a_switch(blame, other);
      });
      return has_twin
                 ? "it may share a switch with another such host, which it did not meet; all rounds would settle it"
                 : "";
    }
    const auto host =
        std::ranges::find(topology_.lone_hosts, matrix_.gpus[blame.first].host, &Topology::LoneHost::host);
    if (host == topology_.lone_hosts.end()) return {};
    const bool is_remote = blame.suspect == Suspect::gpu && std::ranges::count(host->remote_gpus, blame.first) != 0;
    const bool is_mild = host->is_uneven && blame.typical.ratio() > 1 - max_drop_by_design;
    if (!host->lacks_majority && !is_remote && !is_mild) return {};
    return "the host may be wired that way; a second host of its kind would settle it";
  }

  [[nodiscard]] std::string subject_of(const Blame& blame) const {
    const std::string& host = card_of(blame.first).run.host;
    switch (blame.suspect) {
      case Suspect::link: return fmt::format("{} to {}", matrix_.label(blame.first), matrix_.label(blame.second));
      case Suspect::gpu: return matrix_.label(blame.first);
      case Suspect::node: return host;
      case Suspect::route: return fmt::format("{} to {}", host, card_of(blame.second).run.host);
      default: return "the network";
    }
  }

  [[nodiscard]] std::string cause_of(const Blame& blame) const {
    std::vector<std::string> counts;
    if (const auto [slow, all] = blame.within; slow != 0)
      counts.push_back(fmt::format("{} of {} within the node", slow, counted(all, "pair")));
    if (const auto [slow, all] = blame.between; slow != 0)
      counts.push_back(fmt::format("{} of {} between nodes", slow, counted(all, "pair")));
    const std::string pairs = join(counts, " and ");
    switch (blame.suspect) {
      case Suspect::gpu:
        return fmt::format("the GPU is slow in {}{}", pairs,
                           blame.within.slow == 0 ? ": check its network adapter and cable" : "");
      case Suspect::node: return fmt::format("the node is slow in {}", pairs);
      case Suspect::route: return fmt::format("the route from {} is slow in {}", subject_of(blame), pairs);
      case Suspect::network: return fmt::format("no GPU or node explains the slow ones, which are {}", pairs);
      default: break;
    }
    const std::string link = fmt::format("the link from {} is slow", subject_of(blame));
    if (!blame.unproven) return link + ", and both ends are fast with others";
    return fmt::format("{}, or else {} is, which has no fast pair of this kind", link, matrix_.label(*blame.unproven));
  }

  void add_verdict(const Blame& blame) {
    const std::string doubt = doubt_about(blame);
    if (!doubt.empty() && fleet_.rules.waivers.has(waiver)) return;
    const CardRun& card = card_of(blame.first);
    const CardRun& peer = card_of(blame.second);
    const bool has_peer = blame.suspect == Suspect::link || blame.suspect == Suspect::route;
    const bool has_device = blame.suspect == Suspect::link || blame.suspect == Suspect::gpu;
    FleetEntry entry{.host = blame.suspect == Suspect::network ? "" : card.run.host,
                     .cause = cause_of(blame),
                     .subject = subject_of(blame),
                     .link = LinkFault{.blame = blame,
                                       .stored_case = matrix_.stored_case,
                                       .device = has_device ? &card.device : nullptr,
                                       .peer_host = has_peer ? peer.run.host : "",
                                       .peer_device = has_peer && has_device ? peer.device.id : ""}};
    const std::string& unit = matrix_.stored_case->metric.unit;
    const std::string figures =
        fmt::format(" ({:.4g} {} against {:.4g})", blame.typical.value, unit, blame.typical.expected);
    conclude(entry, doubt, figures);
    FleetEntry* own = blame.suspect == Suspect::gpu ? entry_of(blame.first) : nullptr;
    if (own != nullptr && !own->is_problem()) {
      entry.card = own->card;
      entry.file = card.path;
      entry.compared_cases = own->compared_cases;
      *own = std::move(entry);
    } else {
      fleet_.entries.push_back(std::move(entry));
    }
  }

  void conclude(FleetEntry& entry, const std::string& doubt, const std::string& figures) const {
    const bool is_fault = doubt.empty() || fleet_.rules.strict;
    const std::string remedy = doubt.empty() ? "" : fmt::format("; {} (if intended: --waive {})", doubt, waiver);
    entry.verdict = is_fault ? FleetVerdict::outlier : FleetVerdict::undecided;
    // Evidence is printed after its place.
    std::string text = entry.cause;
    if (const std::string ends = fmt::format(" from {}", entry.subject); text.find(ends) != std::string::npos)
      text.erase(text.find(ends), ends.size());
    entry.evidence.push_back({.symptom = is_fault ? Symptom::slow : Symptom::undecided,
                              .text = text + figures + remedy,
                              .host = entry.subject});
    entry.cause += remedy;
  }

  void add_doubt(const TopologyDoubt& doubt) {
    const auto is_blamed = [&](std::uint32_t gpu) {
      return std::ranges::any_of(blames_, [&](const Blame& one) {
        return one.suspect == Suspect::gpu && matrix_.gpus[one.first].host == matrix_.gpus[gpu].host;
      });
    };
    if (fleet_.rules.waivers.has(waiver) || std::ranges::any_of(doubt.gpus, is_blamed)) return;
    if (doubt.is_usual && !fleet_.rules.strict) {
      fleet_.notes.push_back(doubt.text + '.');
      return;
    }
    std::vector<std::string> gpus;
    gpus.reserve(doubt.gpus.size());
    for (const std::uint32_t gpu : doubt.gpus) gpus.push_back(matrix_.label(gpu));
    FleetEntry entry{.host = gpus.empty() ? "" : card_of(doubt.gpus.front()).run.host,
                     .cause = gpus.empty() ? doubt.text : fmt::format("{}: {}", join(gpus, ", "), doubt.text),
                     .subject = gpus.empty() ? "the network" : join(gpus, ", ")};
    conclude(entry, "it may be wired that way", "");
    fleet_.entries.push_back(std::move(entry));
  }

  void add_notes() const {
    std::vector<std::string>& notes = fleet_.notes;
    if (matrix_.gpus.size() == 2) {
      notes.emplace_back("Two ranks have one pair and nothing to compare it with, so its speed was not judged.");
      return;
    }
    if (networked_hosts_.size() == 2) {
      notes.emplace_back(
          "With two hosts, the pairs between them are compared only with each other: a loss in all of them goes "
          "unseen.");
    }
    std::vector<std::string> lone;
    lone.reserve(topology_.lone_hosts.size());
    for (const Topology::LoneHost& host : topology_.lone_hosts) lone.push_back(matrix_.hosts[host.host]);
    if (!lone.empty()) {
      notes.push_back(
          fmt::format("No other host is like {}, so its pairs are compared only with each other: a loss that every GPU "
                      "has passes for the wiring.",
                      join_truncated(lone, 4)));
    }
    if (measured_pairs() < all_pairs() && (!networked_hosts_.empty() || matrix_.hosts.size() == 1)) {
      notes.push_back(fmt::format("{} of {} were measured. A slow link among the others goes unseen.", measured_pairs(),
                                  counted(all_pairs(), "pair")));
    }
  }

  PairMatrix& matrix_;
  Fleet& fleet_;
  Topology topology_;
  std::vector<Blame> blames_;
  /// The hosts that have a pair with another host.
  std::set<std::uint32_t> networked_hosts_;
  /// Indices into the fleet's entries, by place_key().
  std::map<std::string, std::size_t> device_entries_;
};

}  // namespace

void judge_links(const CardRuns& cards, Fleet& fleet) {
  fleet.pair_matrices = pair_matrices(cards);
  for (PairMatrix& matrix : fleet.pair_matrices) LinkJudge{matrix, fleet}.run();
  std::set<std::string> said;
  std::erase_if(fleet.notes, [&](const std::string& note) { return !said.insert(note).second; });
}

}  // namespace scratchmark
