#include "benchmarks/runner/device_runner.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <utility>

#include "benchmarks/core/launch_axes.hpp"
#include "benchmarks/runner/tracing_device.hpp"
#include "common/figures.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {
namespace {

Result blank_result(const Case& chosen, const DeviceInfo& device) {
  return {.name = chosen.name(),
          .benchmark = chosen.benchmark->name,
          .device = device.id(),
          .axes = chosen.axes,
          .traits = chosen.traits()};
}

void describe_in(Result& result, const Description& description, const DeviceInfo& device) {
  result.metric = description.metric;
  result.resolved = {{"scratch", description.scratch_bytes}, {"footprint", description.footprint}};
  result.resolved.merge(description.resolved);
  result.bytes_read = description.bytes_read;
  result.bytes_written = description.bytes_written;
  for (const Segment& segment : description.segments) {
    result.segments.push_back({result.segments.size(), segment.offset, segment.size});
  }
  for (const std::string_view name : description.flags) result.add_flag(name);
  if (description.footprint != 0 && description.footprint <= cache_reach(device)) result.add_flag(flag::cached);
}

bool has_instant_power(const Reading& reading) { return reading.power_watts && !reading.power_is_averaged; }

/// The power is drawn between the samples too.
void set_efficiency(Result& result, double busy_share, std::optional<double> watts) {
  if (!watts) return;
  result.telemetry.set("power_watts", *watts);
  result.telemetry.set("teraops_per_watt", result.value.value_or(0) * busy_share / *watts);
}

}  // namespace

DeviceRunner::DeviceRunner(Backend& backend, Target target)
    : backend_{backend},
      target_{std::move(target)},
      record_{to_record(target_.device)},
      failure_{target_.device.unusable} {
  if (failure_) return;
  try {
    monitor_ = std::make_unique<LoadMonitor>(target_.device);
    pacer_ = std::make_unique<Pacer>(*monitor_);
    device_ = backend_.open(target_.device);
    target_.free_bytes = device_->free_memory();
    record_.properties.set("free_bytes", target_.free_bytes);
    record_.properties.merge_known(monitor_->settings());
  } catch (const MeasurementError& error) {
    failure_ = error.what();
  }
}

void DeviceRunner::require_open() const {
  if (failure_) throw MeasurementError(target_.device.id() + ": " + *failure_);
}

Preview DeviceRunner::preview(const Case& chosen) const {
  require_open();
  Preview preview{blank_result(chosen, target_.device)};
  try {
    const bool searched = searched_target_ && chosen.word("policy") == policy::searched;
    preview.workload = chosen.benchmark->plan(chosen, searched ? *searched_target_ : target_);
    const Description description = preview.workload->describe();
    preview.scratch_bytes = description.scratch_bytes;
    describe_in(preview.result, description, target_.device);
    if (chosen.benchmark->peak) preview.result.peak = chosen.benchmark->peak(chosen, target_.device);
  } catch (const Unsupported& why) {
    preview.result.status = Status::skipped;
    preview.result.reason = why.what();
  }
  return preview;
}

std::uint64_t DeviceRunner::scratch_for(const Case& chosen) const {
  require_open();
  const Benchmark& benchmark = *chosen.benchmark;
  try {
    return benchmark.scratch_bytes ? benchmark.scratch_bytes(chosen, target_)
                                   : benchmark.plan(chosen, target_)->describe().scratch_bytes;
  } catch (const Unsupported&) {
    return 0;
  }
}

Result DeviceRunner::measure(const Case& chosen, const SamplingRules& rules) {
  if (chosen.benchmark->spans_ranks) {
    if (!target_.rank) throw std::logic_error("a collective needs a RankSupervisor");
    Rendezvous ranks{*target_.rank};
    return measure(chosen, rules, ranks);
  }
  Rendezvous alone;
  return measure(chosen, rules, alone);
}

Result DeviceRunner::measure(const Case& chosen, const SamplingRules& rules, Rendezvous& rendezvous) {
  Preview planned{blank_result(chosen, target_.device)};
  const auto give_up = [&](Status status, const std::exception& why) {
    planned.result.status = status;
    planned.result.reason = why.what();
  };
  try {
    planned = preview(chosen);
    if (planned.workload) {
      phases_.run_case(planned.result.name, [&] {
        const Result unmeasured = planned.result;
        sample(planned, rules, rendezvous);
        // A case whose control fails has failed, and has no figures.
        Result measured = std::exchange(planned.result, unmeasured);
        compare_with_control(chosen, measured, rules);
        planned.result = std::move(measured);
      });
    }
  } catch (const Unsupported& why) {
    give_up(Status::skipped, why);
  } catch (const WrongData& why) {
    give_up(Status::failed, why);
    planned.result.wrong_data = true;
    if (planned.workload) planned.workload->report_wrong_data(planned.result);
  } catch (const std::exception& why) {
    give_up(Status::failed, why);
  }
  rendezvous.leave();
  any_case_failed_ = any_case_failed_ || planned.result.status == Status::failed;
  return std::move(planned.result);
}

void DeviceRunner::set_up(std::uint64_t scratch_bytes) {
  if (!workspace_) {
    workspace_ = std::make_unique<Workspace>(*device_, [this](const DeviceInfo& peer) { return backend_.open(peer); });
    if (tracing_ != nullptr)
      workspace_->on_traffic([this](std::uint64_t bytes) { tracing_->next_launch_moves(bytes); });
  }
  // If this fails, so does this case; the next ones ask only for what they need.
  workspace_->reserve(Memory::device, std::max(std::exchange(expected_scratch_, 0), scratch_bytes));
  // A new seed for every case, and the same ones in every run.
  workspace_->begin_case(scratch_bytes, std::mt19937_64{++cases_begun_}());
}

void DeviceRunner::sample(Preview& planned, const SamplingRules& rules, Rendezvous& rendezvous) {
  Result& result = planned.result;
  Workload& workload = *planned.workload;
  phases_.run_on_host("set-up", [&] { set_up(workload.takes_own_scratch() ? 0 : planned.scratch_bytes); });
  Workspace& workspace = *workspace_;
  const LoadMonitor::Watch watch = monitor_->watch();
  const WallClock clock;
  const double rested_before = pacer_->rested_seconds();
  phases_.run_phase("fill", Detail::each_launch, [&] { workload.prepare(workspace); });

  const std::optional<double> own_duration = rules.samples ? std::nullopt : workload.sampling_hints().soak_seconds;
  const std::optional<double> duration = rules.duration_seconds ? rules.duration_seconds : own_duration;
  Rendezvous alone;
  Sampler sampler{workload, workspace, rules, own_duration ? alone : rendezvous, &phases_};
  if (!duration) sampler.on_idle([this] { pacer_->pause(); });
  const std::uint64_t passes = sampler.warm_up();
  result.resolved.set("launches", passes);
  const auto with_figures = [&](Result measured, const PacedRound& paced) {
    const Round& round = paced.round;
    measured.verified = true;
    measured.samples = round.values;
    measured.pass_seconds = median(round.seconds) / static_cast<double>(passes);
    derive_figures(measured);
    workload.report(measured, round.part_medians);
    if (paced.throttled) measured.add_flag(flag::throttled);
    watch.report(measured, 1 - ((pacer_->rested_seconds() - rested_before) / clock.seconds()));
    measured.telemetry.set("retakes", paced.retakes);
    return measured;
  };
  const auto tell_listener = [&](const PacedRound& so_far) {
    if (soak_listener_) soak_listener_(with_figures(result, so_far));
  };
  const PacedRound round =
      duration ? soak(sampler, *duration, result, rendezvous, tell_listener) : pacer_->take_round(sampler, rendezvous);
  Result measured = with_figures(result, round);
  if (result.traits && result.traits->measures == Measures::arithmetic && rules.measures_power) {
    if (rules.duration_seconds) {
      set_efficiency(measured, round.round.busy_share, watch.settled_watts());
    } else if (rendezvous.any(has_instant_power(monitor_->latest()))) {
      measure_power(sampler, measured);
    }
  }
  workload.finish();
  result = std::move(measured);
}

/// A burst is over before the sensor sees it: an H100's gives the mean of 25 ms, every 100 ms.
/// https://arxiv.org/abs/2312.02741
void DeviceRunner::measure_power(Sampler& sampler, Result& result) {
  constexpr std::chrono::duration<double> load = telemetry_lag + std::chrono::milliseconds{50};
  sampler.on_idle([] {});
  const LoadMonitor::Watch watch = monitor_->watch();
  const Round round = sampler.verified_round(load.count());
  pacer_->cool_down();
  // The highest reading is from before the driver lowered the clock, and so goes with the burst's rate.
  set_efficiency(result, round.busy_share, watch.settled_watts(&Statistics::max));
}

void DeviceRunner::compare_with_control(const Case& chosen, Result& result, const SamplingRules& rules) {
  if (!chosen.benchmark->control || chosen.word("policy") == policy::candidate || !shows_memory_rate(result)) return;
  const std::optional<Control> control = chosen.benchmark->control(chosen);
  if (!control) return;
  const std::string name = control->plain.name();
  if (name == result.name) {
    if (!rules.duration_seconds) controls_.insert_or_assign(name, control_figure(result));
    return;
  }
  if (!controls_.contains(name)) {
    Preview planned = preview(control->plain);
    if (!planned.workload) return;
    Rendezvous alone;
    phases_.run_on_host("control", [&] { sample(planned, {.samples = 3, .launches = rules.launches}, alone); });
    controls_.emplace(name, control_figure(planned.result));
  }
  if (is_kernel_bound(result, controls_.at(name), control->share)) result.add_flag(flag::kernel_bound);
}

/// Each round is verified, and its median is one sample of the whole. The device pauses only before the start,
/// and stops before it gets so hot that it would turn itself off.
PacedRound DeviceRunner::soak(Sampler& sampler, double duration, Result& result, Rendezvous& rendezvous,
                              const std::function<void(const PacedRound&)>& after_round) {
  constexpr double min_rounds = 10;
  constexpr double max_rounds = 1000;
  // An interrupted round is lost, so a long test of memory does not lengthen its rounds.
  const double least = result.traits && result.traits->measures == Measures::memory_test ? 0 : duration / max_rounds;
  const double round_seconds = std::max(least, std::min(1.0, duration / min_rounds));
  PacedRound paced;
  Round& whole = paced.round;
  std::optional<Round> first;
  std::vector<std::vector<double>> parts;
  pacer_->recover();
  rendezvous.meet();
  bool overheated = false;
  sampler.cut_short_if([&] { return overheated = overheated || monitor_->is_overheating(); });
  const LoadMonitor::Watch whole_watch = monitor_->watch();
  const WallClock clock;
  do {
    const LoadMonitor::Watch watch = monitor_->watch();
    const Round round = sampler.verified_round(std::min(round_seconds, duration - clock.seconds()));
    whole.values.push_back(median(round.values));
    whole.seconds.push_back(median(round.seconds));
    parts.push_back(round.part_medians);
    result.timeline.push_back({clock.seconds(), whole.values.back(), watch.telemetry()});
    // The medians over all rounds would take longer with every round, so those of the last stand in until the end.
    whole.part_medians = round.part_medians;
    whole.busy_share = round.busy_share;
    if (!first) first = round;
    paced.throttled = is_affected(median(whole.seconds), whole_watch.slowdown(), *first);
    if (overheated) result.add_flag(flag::overheated);
    after_round(paced);
  } while (!overheated && rendezvous.any(clock.seconds() < duration));
  whole.part_medians = column_medians(parts);
  return paced;
}

void DeviceRunner::trace_into(TraceLog& log) {
  if (failure_) return;
  auto tracing = std::make_unique<TracingDevice>(std::move(device_), log);
  tracing_ = tracing.get();
  phases_.trace(*tracing);
  device_ = std::move(tracing);
}

void DeviceRunner::use_searched_rows(std::vector<TuningRow> rows) {
  searched_target_ = target_;
  searched_target_->tuning = {};
  searched_target_->tuning.override_with(std::move(rows));
}

void DeviceRunner::close() {
  workspace_.reset();
  pacer_.reset();
  monitor_.reset();
  if (std::exchange(failure_, "the device is closed")) return;
  try {
    device_->close();
  } catch (const MeasurementError&) {
    // A fault that has failed a case makes every later call fail too, and has been reported.
    if (!any_case_failed_) throw;
  }
}

}  // namespace scratchmark
