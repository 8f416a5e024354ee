#include "tools/health/device_health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "common/text.hpp"
#include "tools/health/hardware_rules.hpp"

namespace scratchmark {
namespace {

constexpr std::string_view measure_when_free = "another process used the device: measure again when it is free";

std::optional<std::string> slowdown_in(const Figure& figure) {
  const bool overheated = figure.has_flag(flag::overheated);
  if (figure.throttle_reasons.empty() && !overheated) return std::nullopt;
  const std::string heat = figure.temperature_celsius ? fmt::format(" at {:.0f} C", *figure.temperature_celsius) : "";
  if (overheated) return fmt::format("overheating: stopped{}, near its shutdown temperature; check its cooling", heat);
  const std::vector<std::string> reasons = slowdown_reasons_in(figure.throttle_reasons);
  if (reasons.empty()) return std::nullopt;
  return fmt::format("throttling: {}{}; check its cooling and its power supply", join(reasons, ","), heat);
}

std::string name_slow_units(const Figure& figure) {
  std::vector<std::string> ids;
  ids.reserve(figure.slow_units.size());
  for (const std::uint64_t id : figure.slow_units) ids.push_back(std::to_string(id));
  return (ids.size() == 1 ? "a slow compute unit: " : "slow compute units: ") + join_truncated(ids, 4);
}

class Examination {
 public:
  Examination(const CardRuns& runs, JudgedRuns judged_runs, const Reference& reference, const GateRules& rules)
      : runs_{runs}, latest_{*runs.back()}, judged_runs_{judged_runs}, reference_{reference}, rules_{rules} {
    for (const CardRun* run : runs) {
      if (was_shared(*run)) shared_runs_.insert(run);
    }
  }

  DeviceHealth run() && {
    for (const CardRun* run : runs_) examine_run(*run);
    const CaseRuns cases{runs_};
    for (const Observations readings : cases.all()) examine_case(readings);
    for (const StoredCase* wanted : reference_.cases) {
      const Observations readings = cases.of(*wanted);
      if (readings.empty() || readings.back().run->run.started < reference_.cases_since) note_absent(*wanted);
    }
    const auto is_a_skip = [](const Evidence& one) { return one.symptom == Symptom::skipped; };
    if (std::ranges::all_of(health_.evidence, is_a_skip) && std::ranges::none_of(latest_.figures, &Figure::is_ok) &&
        latest_.checks.empty()) {
      const std::string why = latest_.figures.empty() ? "" : ": " + latest_.figures.back().reason;
      add({Symptom::failed, "nothing was measured" + why, &latest_});
    }
    sort_worst_first(health_.evidence);
    return std::move(health_);
  }

 private:
  void add(Evidence evidence) { health_.evidence.push_back(std::move(evidence)); }

  void add_case_verdict(Evidence evidence) {
    evidence.is_case_verdict = true;
    add(std::move(evidence));
  }

  /// Deduplicates evidence that many runs or cases would repeat, by its symptom and `detail`.
  void add_once(Evidence evidence, const std::string& detail) {
    if (reported_.emplace(evidence.symptom, detail).second) add(std::move(evidence));
  }

  void examine_run(const CardRun& run) {
    HardwareStatus hardware = hardware_status_of(run.device);
    for (const std::string& fault : hardware.faults) add_once({Symptom::hardware_error, fault, &run}, fault);
    if (&run == &latest_) health_.unseen = std::move(hardware.unseen);
    for (const Figure& figure : run.unselected) note_wrong_data({&figure, &run});
    if (&run != &latest_ && judged_runs_ == JudgedRuns::latest) return;

    for (const Figure& figure : run.unselected) note_faults({&figure, &run});
    std::vector<std::string> shortfalls = shortfalls_of(run.device, reference_.configs, rules_.waivers);
    if (hardware.degraded_link && !rules_.waivers.has("link", run.device)) {
      shortfalls.insert(shortfalls.begin(), *hardware.degraded_link);
    }
    for (const std::string& text : shortfalls) add_once({Symptom::degraded, text, &run}, text);
    for (const Finding& check : run.checks) {
      if (std::optional<Evidence> evidence = evidence_in(check)) {
        evidence->run = &run;
        add_once(std::move(*evidence), {});
      }
    }
    if (!run.complete) add({Symptom::incomplete, why_incomplete(run.run), &run, nullptr, reference_.is_mandatory});
  }

  void note_wrong_data(const Observation& reading) {
    const auto& [figure, run] = reading;
    if (figure->wrong_data) add_once({Symptom::wrong_data, figure->reason, run, figure}, figure->stored_case->name);
  }

  void note_faults(const Observation& reading) {
    for (Evidence& fault : faults_in(reading)) {
      if (!shared_runs_.contains(reading.run) || fault.symptom == Symptom::slowdown) add_once(std::move(fault), {});
    }
  }

  void examine_case(Observations readings) {
    const Observation& latest = readings.back();
    CaseHealth one{{}, latest.figure->stored_case, latest, reference_.threshold_for(latest)};
    for (const Observation& reading : readings) note_wrong_data(reading);
    const Observations judged = judged_runs_ == JudgedRuns::latest ? readings.last(1) : readings;
    for (const Observation& reading : judged) {
      const bool shared = shared_runs_.contains(reading.run);
      one.shared = one.shared || shared;
      if (shared) add_once({Symptom::shared, std::string{measure_when_free}, reading.run, reading.figure}, {});
      note_faults(reading);
    }

    const auto failure =
        std::ranges::find(judged, Status::failed, [](const Observation& run) { return run.figure->status; });
    if (failure != judged.end()) {
      note_failure(one, *failure);
    } else if (latest.figure->is_ok()) {
      judge_case(one, judged);
    } else if (one.threshold) {
      note_missing(one, "skipped: " + latest.figure->reason);
    } else {
      return;
    }
    health_.cases.push_back(std::move(one));
  }

  void note_failure(CaseHealth& one, const Observation& failure) {
    one.verdict = CaseVerdict::failed;
    one.text = failure.figure->reason;
    if (!failure.figure->wrong_data)
      add_case_verdict({Symptom::failed, one.text, failure.run, failure.figure, reference_.is_mandatory});
  }

  void note_missing(CaseHealth& one, std::string why) {
    one.verdict = CaseVerdict::missing;
    one.text = std::move(why);
    // The other process may hold the memory that the case needs.
    if (one.shared) return;
    const std::string text = one.latest.figure == nullptr ? one.stored_case->name + " was not run" : one.text;
    add_case_verdict({Symptom::skipped, text, one.latest.run, one.latest.figure, reference_.is_mandatory});
  }

  void note_absent(const StoredCase& wanted) {
    const Figure blank{.stored_case = &wanted, .status = Status::skipped};
    CaseHealth one{{}, &wanted, {nullptr, &latest_}, reference_.threshold_for({&blank, &latest_})};
    if (!one.threshold) return;
    note_missing(one, "");
    health_.cases.push_back(std::move(one));
  }

  void judge_case(CaseHealth& one, Observations judged) {
    const std::vector<Observation> good = usable(judged);
    const Observation& latest = good.back();
    one.value = median(values_in(good));
    one.verdict = CaseVerdict::added;
    if (!one.threshold) return;

    const Threshold threshold = *one.threshold;
    Judgement& judgement = one;
    judgement = judge_figure(*latest.figure, *one.value, threshold);
    if (good.size() > 1) {
      // Also judge the latest run alone, since the median would hide a device that has just broken.
      Judgement of_latest = judge_figure(*latest.figure, latest.figure->value, threshold);
      if (of_latest.is_worse_than(judgement)) {
        judgement = std::move(of_latest);
        judgement.text.insert(0, "the latest run: ");
        judgement.is_of_median = false;
        one.value = latest.figure->value;
      }
    }
    if (shared_runs_.contains(latest.run)) {
      // A device that someone else is using is not slow: it could not be measured.
      if (one.verdict != CaseVerdict::same) judgement = {.verdict = CaseVerdict::unsure, .noise = one.noise};
    } else if (one.verdict == CaseVerdict::slower) {
      add_case_verdict({Symptom::slow, one.text, latest.run, latest.figure});
    } else if (one.undecided || (one.excused && rules_.strict)) {
      add_case_verdict({Symptom::undecided, one.text, latest.run, latest.figure, rules_.strict});
    }
  }

  const CardRuns& runs_;
  const CardRun& latest_;
  JudgedRuns judged_runs_;
  const Reference& reference_;
  const GateRules& rules_;
  std::unordered_set<const CardRun*> shared_runs_;
  std::set<std::pair<Symptom, std::string>> reported_;
  DeviceHealth health_;
};

}  // namespace

DeviceHealth diagnose(const CardRuns& runs, JudgedRuns judged_runs, const Reference& reference,
                      const GateRules& rules) {
  return Examination{runs, judged_runs, reference, rules}.run();
}

std::vector<Evidence> faults_in(const Observation& reading) {
  const auto& [figure, run] = reading;
  std::vector<Evidence> faults;
  if (auto text = slowdown_in(*figure)) faults.push_back({Symptom::slowdown, std::move(*text), run, figure});
  // A CPU's cores and memory differ by design, and other programs use them.
  if (!figure->is_ok() || run->device.backend == "host") return faults;
  if (!figure->slow_units.empty()) faults.push_back({Symptom::slow_unit, name_slow_units(*figure), run, figure});
  if (!streams_gpu_memory(*figure, run->device) || run->device.properties.get("integrated") == Value{true})
    return faults;

  // Power throttling slows whichever segments or rounds come later, so allow more.
  const double min_share = is_power_limited(*figure) ? 0.75 : 1 - max_excused_drop;
  if (const auto& segment = figure->weakest_segment; segment && segment->share < min_share) {
    faults.push_back({Symptom::slow_segment, describe(*segment), run, figure});
  }
  if (const auto& tail = figure->tail; tail && tail->value < min_share * tail->best) {
    faults.push_back(
        {Symptom::slow,
         fmt::format("its worst stretch has {:.0f}% of the speed of its best", 100 * tail->value / tail->best), run,
         figure});
  }
  return faults;
}

bool was_shared(const CardRun& run) {
  return std::ranges::any_of(run.figures, [](const Figure& figure) { return figure.has_flag(flag::shared); });
}

std::optional<Evidence> evidence_in(const Finding& check) {
  if (!check.is_failed_check()) return std::nullopt;
  const std::string text = fmt::format("'scratchmark {}' did not pass: {}",
                                       check.details.contains("stages") ? "accept" : "check", check.text);
  if (check.details.get("exit_code") == Value{static_cast<int>(ExitCode::bad_verdict)}) {
    return Evidence{Symptom::failed_check, text};
  }
  const std::string verdict = check.details.get("verdict").to_string();
  if (verdict == "in-use") return Evidence{Symptom::shared, std::string{measure_when_free}};
  return Evidence{verdict == "undecided" ? Symptom::undecided : Symptom::failed, text};
}

std::string why_incomplete(const RunRecord& run) {
  const std::string stopped = run.properties.get("stopped").to_string();
  return "the run did not finish" + (stopped.empty() ? "" : ": " + stopped);
}

}  // namespace scratchmark
