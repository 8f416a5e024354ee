#include "tools/fleet/collective_verdicts.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "common/text.hpp"
#include "tools/fleet/peer_case.hpp"
#include "tools/health/node_health.hpp"

namespace scratchmark {
namespace {

constexpr std::size_t max_hosts_named = 4;

std::string place_of(const CardRun& card) { return place_key(card.run, card.device); }

std::set<std::string> hosts_in(std::span<const Evidence> evidence) {
  std::set<std::string> hosts;
  for (const Evidence& one : evidence) hosts.insert(one.run->run.host);
  return hosts;
}

/// One entry for what several ranks report, with their most common words. It names no bad host unless `host` does.
FleetEntry entry_for_ranks(std::span<const Evidence> reports, const std::string& host) {
  std::map<std::string, std::size_t> counts;
  for (const Evidence& one : reports) ++counts[one.text];
  const Evidence& usual = *std::ranges::max_element(reports, {}, [&](const Evidence& one) { return counts[one.text]; });
  std::set<const CardRun*> ranks;
  for (const Evidence& one : reports) ranks.insert(one.run);
  const std::set<std::string> hosts = hosts_in(reports);
  const std::string subject = fmt::format("{} on {}", counted(ranks.size(), "rank"),
                                          join_truncated({hosts.begin(), hosts.end()}, max_hosts_named));
  return {.verdict = verdict_on({&usual, 1}),
          .host = host,
          .file = usual.run->path,
          .figure = usual.figure,
          .cause = fmt::format("{}: {}", subject, usual.text),
          .evidence = {{.symptom = usual.symptom, .text = usual.describe(), .host = subject}},
          .subject = subject};
}

/// Its command without the options that a second try would change.
std::string work_of(const CardRun& card) {
  constexpr auto incidental =
      std::to_array<std::string_view>({"-o", "--output", "--time-limit", "--rank-timeout", "--rendezvous", "--label"});
  const std::vector<std::string>& command = card.run.command;
  std::vector<std::string> words;
  for (std::size_t index = 0; index < command.size(); ++index) {
    const std::string_view word = command[index];
    if (std::ranges::count(incidental, word.substr(0, word.find('='))) == 0) {
      words.emplace_back(word);
    } else if (word.find('=') == std::string_view::npos) {
      ++index;
    }
  }
  return join(words, " ");
}

/// Also finds a run that did not finish and was followed by other tests, but not by a second try.
std::vector<Evidence> evidence_of_rank(const CardRuns& runs, const GateRules& rules) {
  std::vector<Evidence> evidence = diagnose(runs, JudgedRuns::latest, {}, rules).evidence;
  const std::string_view since = start_of_latest_job(runs);
  for (const CardRuns& tries : group_runs(runs, work_of)) {
    const CardRun* last = tries.back();
    if (!last->complete && last != runs.back() && last->run.started >= since)
      evidence.push_back({Symptom::incomplete, why_incomplete(last->run), last});
  }
  return evidence;
}

void add_to_device(FleetEntry& entry, const std::vector<Evidence>& own) {
  for (const Evidence& one : own) {
    if (std::ranges::count(entry.evidence, one.text, &Evidence::text) != 0) continue;
    const FleetVerdict verdict = verdict_on({&one, 1});
    if (!entry.is_problem())
      entry = {.host = entry.host, .file = one.run->path, .card = entry.card, .figure = one.figure};
    entry.verdict = std::min(entry.verdict, verdict);
    entry.cause += (entry.cause.empty() ? "" : "; ") + one.text;
    entry.evidence.push_back(one);
  }
  sort_worst_first(entry.evidence);
}

/// One job's figure for one case.
struct JobReading {
  Observation reading{};
  std::set<std::string> hosts{};
  CardRuns cards{};
};

/// By case, and then by model, ranks and hosts. A job is left out once one of its hosts has a later one of that kind.
std::map<std::pair<std::string, std::size_t>, std::vector<JobReading>> latest_jobs(const CardRuns& cards) {
  std::map<std::pair<std::size_t, std::string_view>, JobReading> jobs;
  for (const CardRun* card : cards) {
    for (const Figure& figure : card->figures) {
      if (!figure.is_ok() || !figure.rank || !figure.rank->links.empty() || figure.has_flag(flag::shared)) continue;
      JobReading& job = jobs[{figure.stored_case->index, figure.rank->job->id}];
      if (job.cards.empty()) job.reading = {&figure, card};
      job.hosts.insert(card->run.host);
      job.cards.push_back(card);
    }
  }
  std::map<std::pair<std::string, std::size_t>, std::vector<JobReading>> kinds;
  for (auto& [key, job] : jobs) {
    const std::string name = fmt::format("{} x {} on {}", job.reading.figure->ranks.value_or(0),
                                         model_of(job.reading.run->device), counted(job.hosts.size(), "host"));
    kinds[{name, key.first}].push_back(std::move(job));
  }
  for (auto& [kind, of_kind] : kinds) {
    std::ranges::stable_sort(of_kind, std::greater{},
                             [](const JobReading& job) { return std::string_view{job.reading.run->run.started}; });
    std::set<std::string> seen;
    std::vector<JobReading> latest;
    for (JobReading& job : of_kind) {
      const std::size_t before = seen.size();
      seen.insert(job.hosts.begin(), job.hosts.end());
      if (seen.size() == before + job.hosts.size()) latest.push_back(std::move(job));
    }
    of_kind = std::move(latest);
  }
  std::erase_if(kinds, [](const auto& one) { return one.second.size() < 2; });
  return kinds;
}

/// Which of several hosts is slow, only their pairs can say.
FleetEntry entry_for_job(const JobReading& job, const Judgement& judgement, const PeerCase& peers, bool strict) {
  const bool is_one_host = job.hosts.size() == 1;
  const bool is_slow = judgement.verdict == CaseVerdict::slower || strict;
  const std::string hosts = join_truncated({job.hosts.begin(), job.hosts.end()}, max_hosts_named);
  const std::string cause =
      is_slow ? fmt::format("a collective on {} is slower than on others; '--test pairs' would say where", hosts)
              : judgement.doubt;
  return {.verdict = is_slow ? FleetVerdict::outlier : FleetVerdict::undecided,
          .host = is_one_host ? *job.hosts.begin() : "",
          .figure = job.reading.figure,
          .peers_median = peers.threshold.median.value,
          .cause = cause,
          .evidence = {{.symptom = is_slow ? Symptom::slow : Symptom::undecided,
                        .text = fmt::format("{}: {}", peers.stored_case->name, judgement.text),
                        .host = hosts}},
          .subject = hosts + " collectives"};
}

/// One entry for each subject, however many of its sizes are slow.
void keep_worst(std::map<std::string, FleetEntry>& worst, FleetEntry entry) {
  const auto severity = [](const FleetEntry& one) {
    return std::pair{one.verdict, -std::abs(one.change().value_or(0))};
  };
  FleetEntry& kept = worst.try_emplace(entry.subject, entry).first->second;
  if (severity(entry) < severity(kept)) kept = std::move(entry);
}

/// Passes the devices whose jobs were compared, and adds the slow jobs that no slow pair explains.
void conclude(const std::set<std::string>& compared, std::map<std::string, FleetEntry>& worst, Fleet& fleet) {
  std::set<std::string> explained;
  for (FleetEntry& entry : fleet.entries) {
    if (entry.link && entry.link->blame.within.slow != 0) explained.insert(entry.host);
    if (entry.verdict == FleetVerdict::no_peers && entry.card->is_collective &&
        compared.contains(place_of(*entry.card)))
      entry.verdict = FleetVerdict::ok;
  }
  for (auto& [subject, entry] : worst) {
    if (!explained.contains(entry.host)) fleet.entries.push_back(std::move(entry));
  }
}

}  // namespace

void judge_ranks(const CardRuns& cards, Fleet& fleet) {
  std::map<std::string, std::size_t> entries;
  for (std::size_t index = 0; index < fleet.entries.size(); ++index)
    entries.emplace(place_of(*fleet.entries[index].card), index);
  std::map<std::size_t, std::vector<Evidence>> by_entry;
  std::vector<Evidence> wrong_data;
  std::set<std::string> hosts;
  for (const SlotHistory& holder : slot_histories(group_runs(cards, place_of))) {
    const CardRun& latest = *holder.runs.back();
    hosts.insert(latest.run.host);
    const auto [place, is_new] = entries.try_emplace(place_of(latest), fleet.entries.size());
    if (is_new) fleet.entries.push_back({FleetVerdict::no_peers, latest.run.host, latest.path, &latest});
    by_entry[place->second] = evidence_of_rank(holder.runs, fleet.rules);
    std::ranges::copy_if(by_entry[place->second], std::back_inserter(wrong_data),
                         [](const Evidence& one) { return one.symptom == Symptom::wrong_data; });
  }
  // One wrong element in a reduction reaches every rank.
  const bool is_wrong_everywhere = hosts.size() > 2 && 2 * hosts_in(wrong_data).size() > hosts.size();
  std::map<std::pair<Symptom, std::string>, std::vector<Evidence>> of_jobs;
  for (auto& [index, evidence] : by_entry) {
    std::erase_if(evidence, [&](const Evidence& one) {
      const bool is_of_job = one.symptom == Symptom::failed || one.symptom == Symptom::incomplete ||
                             (one.symptom == Symptom::wrong_data && is_wrong_everywhere);
      // Without a launcher, the job has no other host to blame.
      const bool is_local = one.run->run.properties.get("rank").is_null() && one.symptom != Symptom::wrong_data;
      if (is_of_job) of_jobs[{one.symptom, is_local ? one.run->run.host : ""}].push_back(one);
      return is_of_job;
    });
    add_to_device(fleet.entries[index], evidence);
  }
  for (const auto& [key, reports] : of_jobs) fleet.entries.push_back(entry_for_ranks(reports, key.second));
}

void compare_jobs(const CardRuns& cards, Fleet& fleet) {
  const auto kinds = latest_jobs(cards);
  double readings = 0;
  for (const auto& [kind, jobs] : kinds) readings += static_cast<double>(jobs.size());
  std::set<std::string> compared;
  std::map<std::string, FleetEntry> worst;
  for (const auto& [kind, jobs] : kinds) {
    PeerCase peers{jobs.front().reading.figure->stored_case};
    for (const JobReading& job : jobs) peers.readings.push_back({job.reading.figure, job.reading.run});
    set_threshold(peers, readings, fleet.rules);
    for (const JobReading& job : jobs) {
      for (const CardRun* card : job.cards) compared.insert(place_of(*card));
      const Figure& figure = *job.reading.figure;
      const Judgement judgement = judge_figure(figure, figure.value, peers.threshold);
      if (judgement.verdict != CaseVerdict::slower && !judgement.undecided) continue;
      FleetEntry entry = entry_for_job(job, judgement, peers, fleet.rules.strict);
      std::ranges::find(peers.readings, &figure, &PeerReading::figure)->is_outlier =
          entry.verdict == FleetVerdict::outlier;
      keep_worst(worst, std::move(entry));
    }
    if (fleet.groups.empty() || fleet.groups.back().model != kind.first)
      fleet.groups.push_back({kind.first, jobs.size()});
    fleet.groups.back().cases.push_back(std::move(peers));
  }
  conclude(compared, worst, fleet);
}

}  // namespace scratchmark
