#include "tools/fleet/group_verdicts.hpp"

#include <map>
#include <unordered_map>

#include "common/text.hpp"
#include "tools/fleet/likely_cause.hpp"
#include "tools/fleet/peer_case.hpp"
#include "tools/health/expected_values.hpp"
#include "tools/health/node_health.hpp"

namespace scratchmark {
namespace {

/// The index of the case and, for a peer-to-peer copy, the source device.
using CaseKey = std::pair<std::size_t, std::string>;

CaseKey key_of(const Observation& reading) {
  const StoredCase& stored = *reading.figure->stored_case;
  if (!stored.axes.get("peer").count() && stored.traits.operation != "all-peers") return {stored.index, ""};
  // nvbandwidth's multinode tests cross one NVLink fabric, whose links are all alike and each measured once.
  const bool is_fabric = stored.axes.get("test").to_string().starts_with("multinode_");
  return {stored.index, is_fabric ? "any rank" : id_in_run(reading.run->device)};
}

/// The latest observation of each case, if it succeeded, is the device's own, and the device was not shared.
std::vector<Observation> valid_readings(const CardRuns& runs) {
  std::set<const CardRun*> shared;
  std::ranges::copy_if(runs, std::inserter(shared, shared.end()), [](const CardRun* run) { return was_shared(*run); });
  std::vector<Observation> valid;
  const CaseRuns cases{runs};
  for (const Observations readings : cases.all()) {
    const auto& [figure, run] = readings.back();
    if (figure->is_ok() && figure->rank == nullptr && !shared.contains(run)) valid.push_back(readings.back());
  }
  return valid;
}

bool is_slow(const CaseHealth& one, const GateRules& rules) {
  return one.verdict == CaseVerdict::slower || (rules.strict && (one.undecided || one.excused));
}

class GroupJudge {
 public:
  GroupJudge(const std::vector<CardRuns>& devices, const AxisSchema& schema, Fleet& fleet)
      : devices_{devices}, schema_{schema}, fleet_{fleet}, usual_{typical_run(devices)} {
    double readings = 0;
    CardRuns latest_runs;
    for (const CardRuns& runs : devices) {
      latest_runs.push_back(runs.back());
      for (const Observation& reading : valid_readings(runs)) {
        const CaseKey key = key_of(reading);
        cases_.try_emplace(key, PeerCase{reading.figure->stored_case, key.second})
            .first->second.readings.push_back({reading.figure, reading.run});
        ++readings;
      }
    }
    for (auto& [key, one] : cases_) set_threshold(one, readings, fleet.rules);
    config_ = most_common_config(latest_runs, "its peers");
    attainable_ = attainable_config(latest_runs, "a minority of its peers");
  }

  void run(SameCases same_cases) {
    std::vector<const StoredCase*> usual_cases;
    std::unordered_map<const CardRun*, std::string_view> since;
    for (const CardRuns& runs : devices_) {
      const std::string_view start = same_cases == SameCases::in_latest_job ? start_of_latest_job(runs) : "";
      for (const CardRun* run : runs) since[run] = start;
    }
    for (const auto& [key, one] : cases_) {
      const auto current = std::ranges::count_if(one.readings, [&](const PeerReading& reading) {
        return reading.card->run.started >= since.at(reading.card);
      });
      const bool is_usual = one.from.empty() && 2 * current > std::ssize(devices_);
      if (is_usual && same_cases != SameCases::optional) usual_cases.push_back(one.stored_case);
    }
    for (const CardRuns& runs : devices_) {
      Reference reference = reference_for(*runs.back());
      reference.cases = usual_cases;
      reference.cases_since = since.at(runs.back());
      fleet_.entries.push_back(entry_for(*runs.back(), diagnose(runs, JudgedRuns::latest, reference, fleet_.rules)));
    }
    PeerGroup group{model_and_source(usual_.device), devices_.size(), {}, odd_settings(devices_, usual_)};
    for (auto& [key, one] : cases_) {
      for (PeerReading& reading : one.readings) reading.is_outlier = outliers_.contains(reading.figure);
      group.cases.push_back(std::move(one));
    }
    fleet_.groups.push_back(std::move(group));
  }

 private:
  /// Null unless another device has measured the case.
  [[nodiscard]] const PeerCase* peers_of(const Observation& reading) const {
    const auto found = cases_.find(key_of(reading));
    if (found == cases_.end()) return nullptr;
    const std::vector<PeerReading>& readings = found->second.readings;
    return readings.size() > 1 || readings.front().figure != reading.figure ? &found->second : nullptr;
  }

  /// Compares with the peers, and also with the expected values in case there are no peers or all are slow.
  [[nodiscard]] Reference reference_for(const CardRun& latest) const {
    Reference reference = expected_reference(latest, schema_, fleet_.rules.waivers);
    reference.configs.insert(reference.configs.begin(), config_);
    reference.threshold_for = [this, expected = std::move(reference.threshold_for)](const Observation& reading) {
      const PeerCase* peers = peers_of(reading);
      return strictest(*reading.figure,
                       {peers == nullptr ? std::nullopt : std::optional{peers->threshold}, expected(reading)});
    };
    return reference;
  }

  FleetEntry entry_for(const CardRun& latest, DeviceHealth health) {
    // `check` and `accept` have held these against their own floors.
    const bool has_floors =
        std::ranges::any_of(latest.figures, [](const Figure& one) { return one.floor.has_value(); });
    FleetEntry entry{.verdict = has_floors ? FleetVerdict::ok : FleetVerdict::no_peers, .card = &latest};
    const CaseHealth* worst = nullptr;
    const auto sort_key = [&](const CaseHealth& one) {
      return std::tuple{!is_slow(one, fleet_.rules), !one.undecided,
                        gain(one.threshold->median.value, one.value.value_or(0), one.stored_case->metric)};
    };
    for (const CaseHealth& one : health.cases) {
      if (!one.threshold || !one.value || one.shared) continue;
      ++entry.compared_cases;
      entry.verdict = one.excused || entry.verdict == FleetVerdict::unsure ? FleetVerdict::unsure : FleetVerdict::ok;
      if (is_slow(one, fleet_.rules)) {
        ++entry.slow_cases;
        outliers_.insert(one.latest.figure);
      }
      if (worst == nullptr || sort_key(one) < sort_key(*worst)) worst = &one;
    }
    entry.evidence = std::move(health.evidence);
    const std::vector<std::string> doubts = shortfalls_of(latest.device, {&attainable_, 1}, fleet_.rules.waivers);
    const bool has_only_less = entry.evidence.empty() && !doubts.empty();
    if (has_only_less) entry.evidence.push_back({Symptom::undecided, join(doubts, "; "), &latest});
    if (!entry.evidence.empty()) entry.verdict = verdict_on(entry.evidence);
    fleet_.unseen.insert(health.unseen.begin(), health.unseen.end());

    const bool is_about_speed = entry.slow_cases != 0 || (entry.verdict >= FleetVerdict::undecided && !has_only_less);
    if (worst != nullptr && worst->threshold && is_about_speed && entry.verdict != FleetVerdict::wrong_data) {
      explain_speed(entry, *worst, *worst->threshold);
    } else if (!entry.evidence.empty()) {
      const Evidence& first = entry.evidence.front();
      entry.card = first.run;
      entry.figure = first.figure;
      entry.cause =
          first.is_fault() && first.symptom != Symptom::wrong_data ? join(faults_of(entry), "; ") : first.text;
    }
    entry.host = entry.card->run.host;
    entry.file = entry.card->path;
    return entry;
  }

  void explain_speed(FleetEntry& entry, const CaseHealth& worst, const Threshold& threshold) const {
    entry.card = worst.latest.run;
    entry.figure = worst.latest.figure;
    // A change of the median would mislead where the tail is at fault. The cause then has the figures.
    if (worst.is_of_median) entry.peers_median = threshold.median.value;
    if (entry.verdict == FleetVerdict::ok) return;
    std::vector<std::string> causes = faults_of(entry);
    if (threshold.is_floor || !worst.is_of_median) {
      causes.push_back(worst.text);
    } else if (worst.undecided) {
      causes.push_back(worst.doubt);
    }
    if (!threshold.is_floor) add_likely_causes(causes, worst.latest, *threshold.example, usual_);
    entry.cause = causes.empty() ? "unknown: nothing that was recorded differs from its peers" : join(causes, "; ");
  }

  /// The faults other than its slow cases.
  static std::vector<std::string> faults_of(const FleetEntry& entry) {
    std::vector<std::string> faults;
    for (const Evidence& one : entry.evidence) {
      if (one.is_fault() && !one.is_case_verdict) faults.push_back(one.text);
    }
    return faults;
  }

  const std::vector<CardRuns>& devices_;
  const AxisSchema& schema_;
  Fleet& fleet_;
  CardRun usual_;
  HardwareConfig config_;
  HardwareConfig attainable_;
  std::map<CaseKey, PeerCase> cases_;
  std::set<const Figure*> outliers_;
};

}  // namespace

void judge_group(const std::vector<CardRuns>& devices, const AxisSchema& schema, SameCases same_cases, Fleet& fleet) {
  GroupJudge{devices, schema, fleet}.run(same_cases);
}

}  // namespace scratchmark
