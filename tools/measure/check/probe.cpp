#include "tools/measure/check/probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace scratchmark::check {
namespace {

bool is_shared(const Result& reading) { return reading.has_flag(flag::shared); }

/// Adapts one reading of a probe to the device health model, and judges it.
class Reading {
 public:
  Reading(const Probe& probe, const Result& result, const DeviceRecord& device)
      : case_{stored_case_of(result)}, run_{.path = {}, .run = {}, .device = device, .complete = true} {
    run_.figures.push_back(figure_of(result));
    run_.figures.front().stored_case = &case_;
    for (const Threshold& threshold : probe.thresholds) {
      // Of two floors that are both missed, the higher is named.
      const bool is_higher = !threshold_ || threshold.floor_for(figure()) > threshold_->floor_for(figure());
      threshold_ =
          is_higher ? strictest(figure(), {threshold, threshold_}) : strictest(figure(), {threshold_, threshold});
    }
    evidence_ = scratchmark::diagnose({&run_}, JudgedRuns::every_run,
                                      {.threshold_for = [&](const Observation&) { return threshold_; }}, {})
                    .evidence;
    // Evidence without a figure concerns the whole device, and is collected when the check ends.
    std::erase_if(evidence_, [](const Evidence& one) { return one.figure == nullptr; });
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() = default;

  [[nodiscard]] const Figure& figure() const { return run_.figures.front(); }
  [[nodiscard]] const std::optional<Threshold>& threshold() const { return threshold_; }
  /// Ordered worst first.
  [[nodiscard]] const std::vector<Evidence>& evidence() const { return evidence_; }
  [[nodiscard]] const Evidence* find(Symptom symptom) const {
    const auto found = std::ranges::find(evidence_, symptom, &Evidence::symptom);
    return found == evidence_.end() ? nullptr : &*found;
  }

 private:
  StoredCase case_;
  CardRun run_;
  std::optional<Threshold> threshold_;
  std::vector<Evidence> evidence_;
};

std::string rate_text(double rate, int decimals = 1) {
  return rate < 10 ? fmt::format("{:.3g}", rate) : fmt::format("{:.{}f}", rate, decimals);
}

std::string describe_slowness(const Probe& probe, const Reading& last) {
  const Evidence* segment = last.find(Symptom::slow_segment);
  if (last.find(Symptom::slow) == nullptr || !last.threshold())
    return fmt::format("is slow: {} has {}", probe.test(), last.evidence().front().text);
  const Threshold& threshold = *last.threshold();
  const Figure& figure = last.figure();
  const double floor = threshold.floor_for(figure);
  const std::string source =
      threshold.is_floor && threshold.max_drop != 0
          ? fmt::format("floor under the {} of {}", rate_text(threshold.median.value, 0), threshold.source)
          : fmt::format("of {}", threshold.source);
  std::string rates = fmt::format("{} {}", rate_text(figure.value), probe.planned.metric.unit);
  if (!probe.is_read_once) rates = fmt::format("{} and {}", rate_text(probe.readings.front().value.value_or(0)), rates);
  if (figure.tail) rates += fmt::format(", and {} in its worst stretch", rate_text(figure.tail->value));
  return fmt::format("is slow: {} gave {}, below the {} {}{}{}", probe.test(), rates, rate_text(floor), source,
                     figure.has_flag(flag::throttled) ? "; throttled: " + figure.throttle_reasons : "",
                     segment == nullptr ? "" : "; " + segment->text);
}

std::string unit_suffix(const Probe& probe) { return probe.is_arithmetic() ? "teraops" : "gbps"; }

Fields describe_reading(const Probe& probe, const std::string& which, const Result& reading) {
  return {{fmt::format("{}_reading_{}", which, unit_suffix(probe)), reading.value},
          {which + "_reading_note", reading.reason.value_or(join(reading.flags, " "))}};
}

}  // namespace

std::optional<double> Probe::floor() const {
  const Figure figure = figure_of(readings.empty() ? planned : *decisive_reading());
  std::optional<double> highest;
  for (const Threshold& threshold : thresholds) highest = std::max(highest.value_or(0), threshold.floor_for(figure));
  return highest;
}

bool Probe::needs_retry(const DeviceRecord& device) const {
  const Result* const reading = decisive_reading();
  return !is_read_once && reading != nullptr &&
         (reading->wrong_data ||
          (reading->status == Status::ok && !Reading{*this, *reading, device}.evidence().empty()));
}

const Result* Probe::decisive_reading() const {
  if (readings.empty()) return nullptr;
  return readings.front().wrong_data ? &readings.front() : &readings.back();
}

std::string_view to_string(Health health) {
  constexpr std::array<std::string_view, 9> words{"wrong-data", "faulty",       "hung",      "missing", "slow",
                                                  "in-use",     "not-measured", "undecided", "fine"};
  return words.at(static_cast<std::size_t>(health));
}

ProbeVerdict in_use() { return {Health::in_use, "could not be measured: another process is using it"}; }

ProbeVerdict diagnose(const Probe& probe, const DeviceRecord& device) {
  const Result* const deciding = probe.decisive_reading();
  if (deciding == nullptr) return {};
  const std::string reason = deciding->reason.value_or("");
  if (deciding->wrong_data && probe.is_read_once) return {Health::wrong_data, "gave wrong data: " + reason};
  if (deciding->wrong_data) {
    return {Health::wrong_data, fmt::format("gave wrong data in {} of {} of {}: {}",
                                            std::ranges::count_if(probe.readings, &Result::wrong_data),
                                            counted(probe.readings.size(), "reading"), probe.test(), reason)};
  }
  const Reading first{probe, probe.readings.front(), device};
  const Reading last{probe, *deciding, device};
  for (const Reading* reading : {&last, &first}) {
    if (const Evidence* slowdown = reading->find(Symptom::slowdown)) {
      return {Health::faulty, fmt::format("is faulty: {} gave {:.1f} {} with {}", probe.test(), reading->figure().value,
                                          probe.planned.metric.unit, slowdown->text)};
    }
  }
  if (deciding->status != Status::ok) return {Health::not_measured, "could not be measured: " + reason};
  if (last.evidence().empty()) return {};
  // It takes two undisturbed readings to call a device slow.
  if (is_shared(*deciding) || is_shared(probe.readings.front())) return in_use();
  if (probe.readings.size() < 2 && !probe.is_read_once) return {};
  if (last.evidence().front().is_fault()) return {Health::slow, describe_slowness(probe, last)};
  return {Health::undecided, fmt::format("cannot be judged: {}: {}", probe.test(), last.evidence().front().text)};
}

Result result_of(const Probe& probe, const std::optional<std::string>& why_unread) {
  Result result = probe.readings.empty() ? probe.planned : *probe.decisive_reading();
  if (probe.readings.empty() && result.status == Status::ok) {
    result.status = Status::failed;
    result.reason = why_unread;
  }
  result.secondary_metrics.set(fmt::format("floor_{}", unit_suffix(probe)), probe.floor());
  if (probe.readings.size() > 1) {
    result.secondary_metrics.merge(describe_reading(probe, "first", probe.readings.front()));
    result.secondary_metrics.merge(describe_reading(probe, "second", probe.readings.back()));
  }
  return result;
}

}  // namespace scratchmark::check
