#include "tools/measure/accept/accept_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "tools/measure/accept/stage_figures.hpp"
#include "tools/report/certificate.hpp"

namespace scratchmark::accept {
namespace {

Fields details_of(Health health, const Acceptance& acceptance) {
  return {{"verdict", to_string(health)}, {"exit_code", static_cast<int>(exit_code_of(health, acceptance.node))}};
}

Result result_of(const check::Probe& probe, const StagePlan& plan) {
  Result result = check::result_of(probe, {});
  result.resolved.set("stage", plan.name);
  if (const Threshold* const threshold = reference_of(probe)) {
    result.secondary_metrics.set("reference", threshold->median.value);
    result.resolved.set("reference", threshold->source);
  }
  return result;
}

void add_device(ResultFile& file, const Acceptance& acceptance, std::size_t index) {
  const DeviceRecord& device = file.devices.emplace_back(acceptance.node.devices[index].device);
  for (const StagePlan& plan : stage_plans()) {
    const StageRecord& record = acceptance.devices[index][plan.stage];
    const auto [health, text] = judge(acceptance, index, plan.stage);
    Finding finding{"stage", device.id, text, details_of(health, acceptance)};
    finding.details.set("stage", plan.name);
    if (record.is_absent) finding.details.set("verdict", "absent");
    file.findings.push_back(std::move(finding));
    for (const check::Probe& probe : record.probes) {
      if (!probe.readings.empty()) file.results.push_back(result_of(probe, plan));
    }
  }
}

/// What some devices have in common in one stage.
struct Outcome {
  std::string_view word;
  std::string text;
  std::vector<std::string> devices;
  /// Of several that passed, the line shows the one whose first figure is lowest.
  std::optional<double> figure{};
  std::string shown{};
};

std::vector<Outcome> outcomes_of(const Acceptance& acceptance, Stage stage) {
  std::vector<Outcome> outcomes;
  for (std::size_t index = 0; index < acceptance.devices.size(); ++index) {
    const StageRecord& record = acceptance.devices[index][stage];
    const check::ProbeVerdict verdict = judge(acceptance, index, stage);
    const std::string& id = acceptance.node.devices[index].device.id;
    const std::string_view word =
        record.is_absent ? report::absent_word : report::verdict_word(exit_code_of(verdict.health, acceptance.node));
    const bool passed = verdict.health == Health::fine;
    const auto figure = passed && !record.probes.empty() ? record.probes.front().readings.back().value : std::nullopt;
    const auto same = std::ranges::find_if(
        outcomes, [&](const Outcome& one) { return one.word == word && (figure || one.text == verdict.text); });
    Outcome& outcome = same == outcomes.end() ? outcomes.emplace_back(Outcome{word, verdict.text, {}}) : *same;
    outcome.devices.push_back(id);
    if (figure && (!outcome.figure || figure < outcome.figure)) {
      outcome = {word, verdict.text, std::move(outcome.devices), figure, id};
    }
  }
  return outcomes;
}

}  // namespace

ResultFile result_file_of(const Acceptance& acceptance) {
  const check::NodeCheck& node = acceptance.node;
  ResultFile file{.complete = acceptance.finished && !node.stopped && !node.why_no_device, .run = node.run};
  file.run.properties.set("stopped", node.stopped ? node.stopped : node.why_no_device);
  for (std::size_t index = 0; index < acceptance.devices.size(); ++index) add_device(file, acceptance, index);
  for (const check::Diagnosis& one : diagnose(acceptance)) {
    Finding finding{"check", one.device == nullptr ? "all" : one.device->device.id, one.text,
                    details_of(one.health, acceptance)};
    finding.details.set("stages", stage_plans().size());
    file.findings.push_back(std::move(finding));
  }
  return file;
}

std::string stage_lines(const Acceptance& acceptance, Stage stage) {
  std::string lines;
  for (const Outcome& outcome : outcomes_of(acceptance, stage)) {
    const bool is_good = outcome.word == report::absent_word || outcome.word == report::verdict_word(ExitCode::fine);
    std::string who = join(outcome.devices, ", ") + (is_good ? ": " : " ");
    if (is_good && acceptance.devices.size() == 1) who.clear();
    if (is_good && outcome.devices.size() > 1)
      who = counted(outcome.devices.size(), "device") + (outcome.figure ? ", of which " + outcome.shown : "") + ": ";
    lines += fmt::format("{:<8}{:<12}{}\n", outcome.word, plan_of(stage).name, printable(who + outcome.text));
  }
  return lines;
}

std::string verdict_line(const Acceptance& acceptance, ExitCode code, const std::vector<std::string>& output_errors) {
  std::vector<std::string> parts;
  std::size_t passed = 0;
  for (const check::Diagnosis& one : diagnose(acceptance)) {
    if (one.health == Health::fine) {
      ++passed;
    } else {
      parts.push_back(one.text);
    }
  }
  parts.insert(parts.end(), output_errors.begin(), output_errors.end());
  const bool lacks_library = std::ranges::any_of(acceptance.devices, lacks_collective_library);
  if (passed != 0) parts.push_back(counted(passed, "device") + (lacks_library ? " passed" : " passed every stage"));
  if (lacks_library) parts.emplace_back("collectives were not tested, for lack of NCCL or RCCL");
  return fmt::format("{}: {}\n", report::verdict_word(code), printable(join(parts, "; ")));
}

}  // namespace scratchmark::accept
