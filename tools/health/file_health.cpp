#include "tools/health/file_health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "benchmarks/suite/catalogue.hpp"
#include "common/text.hpp"
#include "tools/health/expected_values.hpp"

namespace scratchmark {
namespace {

const AxisSchema& built_in_schema() {
  static const AxisSchema schema{built_in_benchmarks()};
  return schema;
}

/// The expected values, and for a burn also the other cards of the run.
Reference reference_for(const CardRun& run, const CardRuns& all) {
  Reference reference = expected_reference(run, built_in_schema(), {});
  reference.threshold_for = [&, expected = reference.threshold_for](const Observation& reading) {
    const Figure& figure = *reading.figure;
    // Partitions share their GPU's power in no fixed ratio.
    const bool is_partition = !run.device.properties.get("partition").is_null();
    if (figure.stored_case->traits.measures != Measures::burn || is_partition ||
        Waivers{}.has("power-limit", run.device))
      return expected(reading);
    std::vector<double> rates;
    for (const CardRun* other : all) {
      if (other == &run || other->run.host != run.run.host || model_of(other->device) != model_of(run.device)) continue;
      const auto same = std::ranges::find(other->figures, figure.stored_case, &Figure::stored_case);
      if (same != other->figures.end() && same->is_ok()) rates.push_back(same->value);
    }
    return strictest(figure, {expected(reading), neighbours_threshold(std::move(rates))});
  };
  return reference;
}

}  // namespace

FileHealth::FileHealth(const ResultFile& file)
    : runs_{built_in_schema(), OtherUnit::keep_apart}, exit_code_{exit_code_of(file)} {
  for (const DeviceRecord& device : file.devices) devices_[device.id];
  const CardRuns all = runs_.add({}, file);
  for (const CardRun* run : all) {
    DeviceHealth health = diagnose({run}, JudgedRuns::every_run, reference_for(*run, all), {});
    // Results that reach their expected values despite another process pass. They still carry the flag.
    if (std::ranges::count(health.cases, CaseVerdict::unsure, &CaseHealth::verdict) == 0 &&
        !std::ranges::any_of(run->checks, &Finding::is_failed_check)) {
      std::erase_if(health.evidence, [](const Evidence& one) { return one.symptom == Symptom::shared; });
    }
    // A run may skip the cases that one of its devices cannot do.
    if (std::ranges::all_of(run->figures, [](const Figure& figure) { return figure.status == Status::skipped; })) {
      std::erase_if(health.evidence, [](const Evidence& one) { return one.symptom == Symptom::failed; });
    }
    exit_code_ = worse_of(exit_code_, exit_code_of(health.evidence));
    devices_[run->device.id] = std::move(health);
  }
}

bool is_shown_with_results(const Evidence& evidence) {
  const Symptom symptom = evidence.symptom;
  if (symptom == Symptom::wrong_data || symptom == Symptom::failed || symptom == Symptom::incomplete) return true;
  return std::ranges::any_of(evidence.run->checks, [&](const Finding& check) {
    // A fault that the check did not find needs its own line.
    const std::optional<Evidence> failure = evidence_in(check);
    return !evidence.is_fault() || (failure && failure->is_fault());
  });
}

std::string describe_against_expected(const DeviceHealth& health) {
  // By the source, then the test.
  std::map<std::string_view, Fields> lowest;
  for (const CaseHealth& one : health.cases) {
    if (!one.threshold || !one.value || !one.threshold->is_floor) continue;
    Fields& shares = lowest[one.threshold->source];
    const StoredCase& stored = *one.stored_case;
    const std::string test =
        stored.axes.contains("test") ? stored.axes.get("test").to_string() : stored.traits.operation;
    const double share = *one.value / one.threshold->median.value;
    shares.set(test, std::min(share, shares.get(test).number().value_or(share)));
  }
  std::vector<std::string> parts;
  for (const auto& [source, shares] : lowest) {
    std::vector<std::string> tests;
    for (const auto& [test, share] : shares)
      tests.push_back(fmt::format("{} {:.0f}%", test, 100 * share.number().value_or(0)));
    parts.push_back(fmt::format("{} of {}", join(tests, ", "), source));
  }
  return join(parts, "; ");
}

std::vector<std::string> describe_briefly(std::span<const Evidence> evidence) {
  constexpr std::size_t max_of_a_symptom = 5;
  std::vector<std::string> lines;
  std::map<Symptom, std::size_t> counts;
  for (const Evidence& one : evidence) {
    if (++counts[one.symptom] <= max_of_a_symptom)
      lines.push_back(fmt::format("{}: {}", to_string(one.symptom), one.describe()));
  }
  for (const auto& [symptom, count] : counts) {
    if (count > max_of_a_symptom)
      lines.push_back(fmt::format("{}: and {} more", to_string(symptom), count - max_of_a_symptom));
  }
  return lines;
}

}  // namespace scratchmark
