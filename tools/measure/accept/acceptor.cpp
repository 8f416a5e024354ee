#include "tools/measure/accept/acceptor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "backends/collective/nccl_library.hpp"
#include "backends/telemetry/other_users.hpp"
#include "benchmarks/runner/quick_search.hpp"
#include "benchmarks/runner/run_cases.hpp"
#include "benchmarks/runner/selftest/selftest.hpp"
#include "tools/health/expected_values.hpp"
#include "tools/measure/accept/node_comparison.hpp"
#include "tools/measure/check/preparation.hpp"
#include "tools/measure/run/progress.hpp"

namespace scratchmark::accept {
namespace {

using check::DeviceCheck;
using check::Probe;
using check::ProbeVerdict;

ProbeVerdict not_measured(std::string_view why) {
  return {Health::not_measured, fmt::format("could not be measured: {}", why)};
}

/// Where the baseline has no figure for the host's link, PCIe's own rate gives a floor.
void add_link_floors(StageRecord& record, const DeviceRecord& device, const Waivers& waivers) {
  const std::optional<Threshold> floor = host_link_threshold(device);
  for (Probe& probe : record.probes) {
    if (floor && probe.thresholds.empty() && !waivers.has("link")) probe.thresholds.push_back(*floor);
  }
}

}  // namespace

Acceptance Acceptor::so_far() const {
  const std::scoped_lock lock{mutex_};
  return state_;
}

std::vector<std::size_t> Acceptor::remaining() const {
  const std::scoped_lock lock{mutex_};
  std::vector<std::size_t> devices;
  for (std::size_t device = 0; device < workers_.size(); ++device) {
    if (!state_.devices[device].withdrawn) devices.push_back(device);
  }
  return devices;
}

void Acceptor::update(std::size_t device, const std::function<void(DeviceStages&, DeviceCheck&)>& change) {
  const std::scoped_lock lock{mutex_};
  if (!workers_[device].has_hung) change(state_.devices[device], state_.node.devices[device]);
}

void Acceptor::side_by_side(const std::vector<std::size_t>& devices, Stage stage, const Work& work) {
  const auto work_and_report = [this, stage, work](std::size_t device) {
    std::optional<ProbeVerdict> trouble;
    std::exception_ptr usage_error;
    try {
      work(device);
    } catch (const UsageError&) {
      usage_error = std::current_exception();
    } catch (const std::exception& error) {
      const DeviceInfo& info = workers_[device].device.info;
      const bool is_open = workers_[device].runner && workers_[device].runner->is_open();
      trouble = !is_open && is_crowded_out(*open_telemetry(info), info) ? check::in_use() : not_measured(error.what());
    }
    update(device, [&](DeviceStages& stages, DeviceCheck& /*record*/) {
      if (usage_error) usage_error_ = usage_error;
      if (trouble) stages.withdrawn = stages[stage].trouble = trouble;
      workers_[device].is_busy = false;
    });
    work_ended_.notify_all();
  };

  std::unique_lock lock{mutex_};
  for (const std::size_t device : devices) {
    workers_[device].is_busy = true;
    std::thread{work_and_report, device}.detach();
  }
  const double limit = settings_.stage_limit_seconds + (stage == Stage::burn ? settings_.burn_seconds : 0);
  const auto is_busy = [&](std::size_t device) { return workers_[device].is_busy; };
  work_ended_.wait_for(lock, std::chrono::duration<double>{limit},
                       [&] { return std::ranges::none_of(devices, is_busy); });
  for (const std::size_t device : devices) {
    if (!is_busy(device)) continue;
    workers_[device].has_hung = true;
    DeviceStages& stages = state_.devices[device];
    stages[stage].trouble = {Health::hung, fmt::format("does not answer: the stage took over {:g} s", limit)};
    stages.withdrawn = {Health::hung, "does not answer"};
  }
  if (usage_error_) std::rethrow_exception(usage_error_);
}

/// Nothing here opens the device, so it works while another process uses it.
void Acceptor::look_at(std::size_t device, const check::Floors& floors) {
  Worker& worker = workers_[device];
  const DeviceInfo& info = worker.device.info;
  auto watch = std::make_unique<DeviceWatch>(info, gpus_among(worker.device.siblings), floors.waivers());
  update(device, [&](DeviceStages& stages, DeviceCheck& record) {
    watch->record_start(record.device);
    worker.watch = std::move(watch);
    record.configs = floors.configs_for(state_.node.run, record.device);
    if (info.is_host()) stages[Stage::health] = {.remark = "the host has no error counters", .is_absent = true};
  });
  if (has_other_user(*open_telemetry(info), info, [] {}))
    update(device, [](DeviceStages& stages, DeviceCheck& /*record*/) { stages.withdrawn = check::in_use(); });
}

/// Its peers are only those that are being accepted with it, so that no other card is touched.
void Acceptor::select_cases_for(std::size_t device, const std::vector<std::size_t>& present) {
  Worker& worker = workers_[device];
  std::vector<DeviceInfo>& siblings = worker.device.siblings;
  siblings.clear();
  for (const std::size_t other : present) {
    const DeviceInfo& info = workers_[other].device.info;
    if (info.backend == worker.device.info.backend) siblings.push_back(info);
  }
  for (const StagePlan& plan : stage_plans()) {
    std::vector<Case>& cases = worker.cases.emplace_back();
    if (plan.sections.empty() || (plan.needs_peers && siblings.size() < 2)) continue;
    CaseRequest request{.sections = plan.sections};
    const ScratchRequest& scratch = settings_.target.scratch;
    const std::uint64_t room = scratch.kind == ScratchRequest::Kind::bytes ? scratch.bytes / plan.buffers : plan.size;
    if (plan.size != 0) request.axes = {{"size", std::to_string(std::min(room, plan.size))}};
    cases = cases_for(select_cases(context_.catalogue, request, siblings).cases, worker.device.info);
  }
}

void Acceptor::open(std::size_t device, const check::Floors& floors) {
  Worker& worker = workers_[device];
  worker.runner = std::move(open_runners({worker.device}, settings_.target).front());
  DeviceRunner& runner = *worker.runner;
  runner.require_open();
  DeviceStages planned;
  std::vector<Result> judged;
  for (const StagePlan& plan : stage_plans()) {
    for (const Case& chosen : worker.cases[static_cast<std::size_t>(plan.stage)]) {
      const Preview preview = runner.preview(chosen);
      // The memory test takes its memory later, since the peers need some of it first.
      if (plan.stage != Stage::memtest) runner.expect_scratch(preview.scratch_bytes);
      planned[plan.stage].probes.push_back({.planned = preview.result, .is_read_once = plan.is_read_once});
      if (plan.has_floors) judged.push_back(preview.result);
    }
  }
  update(device, [&](DeviceStages& stages, DeviceCheck& record) {
    record.device.peak_gbps = runner.record().peak_gbps;
    record.device.properties.merge(runner.record().properties);
    std::vector<std::vector<Threshold>> thresholds = floors.thresholds_for(state_.node.run, record.device, judged);
    auto next = thresholds.begin();
    for (const StagePlan& plan : stage_plans()) {
      std::vector<Probe>& probes = stages[plan.stage].probes = std::move(planned[plan.stage].probes);
      if (!plan.has_floors) continue;
      for (Probe& probe : probes) probe.thresholds = std::move(*next++);
    }
    add_link_floors(stages[Stage::host_link], record.device, floors.waivers());
  });
}

void Acceptor::test_itself(std::size_t device) {
  const ChosenDevice& chosen = workers_[device].device;
  const SelftestReport report = run_selftest(*chosen.backend, chosen.info, context_.catalogue);
  update(device, [&](DeviceStages& stages, DeviceCheck& /*record*/) {
    StageRecord& record = stages[Stage::selftest];
    record.remark = report.summary();
    if (const std::optional<Result> failure = report.failure_on(chosen.info))
      record.probes.push_back({.planned = *failure, .readings = {*failure}, .is_read_once = true});
    record.finished = true;
  });
}

void Acceptor::take_reading(std::size_t device, const StagePlan& plan, std::size_t index) {
  Worker& worker = workers_[device];
  // With the load for the power sensor and the rest after it. Bursts that follow each other at once lose up to 7%.
  SamplingRules rules;
  if (plan.stage == Stage::burn) rules.duration_seconds = settings_.burn_seconds;
  Result reading = worker.runner->measure(worker.cases[static_cast<std::size_t>(plan.stage)][index], rules);
  update(device, [&](DeviceStages& stages, DeviceCheck& /*record*/) {
    // The tests that follow could ruin the job that has arrived.
    if (reading.has_flag(flag::shared)) stages.withdrawn = stages[plan.stage].trouble = check::in_use();
    Probe& probe = stages[plan.stage].probes[index];
    if (probe.is_read_once) probe.readings.clear();
    probe.readings.push_back(std::move(reading));
  });
}

void Acceptor::measure(std::size_t device, const StagePlan& plan) {
  Worker& worker = workers_[device];
  DeviceRunner& runner = *worker.runner;
  const std::vector<Case>& cases = worker.cases[static_cast<std::size_t>(plan.stage)];
  // Partitions that searched at once would mistake each other's traffic for the effect of a launch shape.
  if (plan.stage == Stage::memory && !check::is_amd_partition(worker.device.info)) {
    if (const std::optional<Result> failure = search_quickly(runner, cases)) {
      update(device, [&](DeviceStages& stages, DeviceCheck& /*record*/) {
        stages[plan.stage].probes.push_back({.planned = *failure, .readings = {*failure}, .is_read_once = true});
      });
    }
  }
  // A burn that is interrupted keeps its rounds so far.
  runner.on_soak_round([this, device](const Result& so_far) {
    update(device, [&](DeviceStages& stages, DeviceCheck& /*record*/) {
      stages[Stage::burn].probes.front().readings = {so_far};
      soaks_.insert_or_assign(so_far.device, so_far);
      listeners_->progressed(describe_soaks(soaks_));
    });
  });
  for (std::size_t index = 0; index < cases.size(); ++index) {
    take_reading(device, plan, index);
    const std::scoped_lock lock{mutex_};
    // A rank that left would keep the others waiting.
    if (state_.devices[device].withdrawn && plan.stage != Stage::collectives) return;
  }
  if (plan.stage == Stage::burn) runner.close();
  if (plan.is_read_once) finish(device, plan);
}

void Acceptor::measure_doubtful_again(std::size_t device, const StagePlan& plan) {
  std::vector<std::size_t> doubtful;
  update(device, [&](DeviceStages& stages, DeviceCheck& record) {
    const std::vector<Probe>& probes = stages[plan.stage].probes;
    for (std::size_t index = 0; index < probes.size(); ++index) {
      if (probes[index].needs_retry(record.device)) doubtful.push_back(index);
    }
  });
  if (!doubtful.empty()) std::this_thread::sleep_for(check::pause_between_readings);
  for (const std::size_t index : doubtful) take_reading(device, plan, index);
  finish(device, plan);
}

void Acceptor::finish(std::size_t device, const StagePlan& plan) {
  update(device, [&](DeviceStages& stages, DeviceCheck& /*record*/) { stages[plan.stage].finished = true; });
}

/// A copy to a hung peer would hang this device too. One that was in use from the start is in none of its cases, and is
/// missed only if there is no other.
std::optional<std::string> Acceptor::lost_peer_of(std::size_t device) const {
  const bool has_no_peer = state_.devices[device][Stage::peer_links].probes.empty();
  for (std::size_t other = 0; other < workers_.size(); ++other) {
    const Worker& peer = workers_[other];
    const bool is_needed = has_no_peer || !peer.cases.empty();
    if (is_needed && state_.devices[other].withdrawn &&
        peer.device.info.backend == workers_[device].device.info.backend)
      return peer.device.info.id();
  }
  return std::nullopt;
}

void Acceptor::run_collectives(const std::vector<std::size_t>& devices, const Work& work) {
  const auto each_record = [&](const std::function<void(StageRecord&)>& change) {
    const std::scoped_lock lock{mutex_};
    for (const std::size_t device : devices) change(state_.devices[device][Stage::collectives]);
  };
  const DeviceInfo& first = workers_[devices.front()].device.info;
  try {
    if (nccl::library_for(first) == nullptr) {
      const std::string why = why_no_collective_library(first).value_or("");
      each_record([&](StageRecord& record) { record = {.remark = why, .is_absent = true}; });
      return;
    }
  } catch (const MeasurementError& error) {
    each_record([&](StageRecord& record) { record.trouble = not_measured(error.what()); });
    return;
  }

  DeviceRunners runners;
  for (const std::size_t device : devices) runners.push_back(std::move(workers_[device].runner));
  // It is kept, since a rank that hangs goes on using it.
  const std::shared_ptr<RankGroup> group = supervisors_.emplace_back(runners).group();
  for (std::size_t rank = 0; rank < devices.size(); ++rank) workers_[devices[rank]].runner = std::move(runners[rank]);
  side_by_side(devices, Stage::collectives, [work, devices, group](std::size_t device) {
    work(device);
    group->local(static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin())).disconnect();
  });

  const GroupProgress progress = group->progress();
  const std::string holdup = find_laggards(group->roster(), progress.steps).text;
  const std::scoped_lock lock{mutex_};
  for (std::size_t rank = 0; rank < devices.size(); ++rank) {
    DeviceStages& stages = state_.devices[devices[rank]];
    std::optional<ProbeVerdict>& trouble = stages[Stage::collectives].trouble;
    if (!trouble && progress.error) trouble = not_measured(*progress.error);
    // A rank that only waits for another is not at fault, though its thread is lost too.
    if (workers_[devices[rank]].has_hung && progress.steps[rank] > std::ranges::min(progress.steps))
      stages.withdrawn = trouble = not_measured(holdup);
  }
}

/// Notes why a remaining device takes no part, if it does not.
bool Acceptor::takes_part(std::size_t device, const StagePlan& plan) {
  const std::scoped_lock lock{mutex_};
  StageRecord& record = state_.devices[device][plan.stage];
  if (const auto lost = plan.needs_peers ? lost_peer_of(device) : std::nullopt) {
    record.trouble = not_measured(fmt::format("its peer {} takes no part", *lost));
    return false;
  }
  if (record.probes.empty()) record = {.remark = plan.needs_peers ? "no peers" : "no such link", .is_absent = true};
  return !record.is_absent;
}

void Acceptor::on_each_device(const StagePlan& plan, const Work& work) {
  std::vector<std::size_t> together;
  for (const std::size_t device : remaining()) {
    if (!takes_part(device, plan)) continue;
    if (plan.in_turn) {
      side_by_side({device}, plan.stage, work);
    } else {
      together.push_back(device);
    }
  }
  if (plan.stage != Stage::collectives) {
    side_by_side(together, plan.stage, work);
    return;
  }
  for (const std::string_view backend : {"cuda", "hip"}) {
    std::vector<std::size_t> ranks = together;
    std::erase_if(ranks, [&](std::size_t device) { return workers_[device].device.info.backend != backend; });
    if (!ranks.empty()) run_collectives(ranks, work);
  }
}

void Acceptor::run_stage(const StagePlan& plan) {
  if (plan.stage == Stage::selftest) {
    side_by_side(remaining(), plan.stage, [this](std::size_t device) { test_itself(device); });
    return;
  }
  const Waivers& waivers = settings_.target.waivers;
  on_each_device(plan, [this, &plan](std::size_t device) { measure(device, plan); });
  if (plan.is_compared) {
    const std::scoped_lock lock{mutex_};
    add_floors_from_neighbours(state_, plan.stage, waivers);
  }
  if (!plan.is_read_once)
    on_each_device(plan, [this, &plan](std::size_t device) { measure_doubtful_again(device, plan); });
  if (plan.needs_peers) {
    const std::scoped_lock lock{mutex_};
    blame_slow_pairs(state_, plan.stage, context_.catalogue, waivers);
  }
}

void Acceptor::read_counters_again() {
  std::call_once(counters_read_, [&] {
    // In parallel, so that a hung driver costs only one timeout.
    std::vector<std::jthread> readers;
    const std::scoped_lock lock{mutex_};
    for (std::size_t device = 0; device < workers_.size(); ++device) {
      if (!workers_[device].watch) continue;
      readers.emplace_back([this, device] {
        workers_[device].watch->record_end(state_.node.devices[device].device);
        state_.devices[device][Stage::health].finished = true;
      });
    }
    readers.clear();
  });
}

void Acceptor::accept(check::NodeCheck discovered, const std::vector<ChosenDevice>& devices,
                      const check::Floors& floors, const Listeners& listeners) {
  {
    const std::scoped_lock lock{mutex_};
    listeners_ = &listeners;
    state_ = {std::move(discovered), std::vector<DeviceStages>(devices.size())};
    for (const ChosenDevice& device : devices) workers_.push_back({device});
  }
  // No device is opened until all have been looked at, or one partition would take another for a running job.
  side_by_side(remaining(), Stage::selftest, [&](std::size_t device) { look_at(device, floors); });
  const std::vector<std::size_t> present = remaining();
  for (const std::size_t device : present) select_cases_for(device, present);
  side_by_side(present, Stage::selftest, [&](std::size_t device) { open(device, floors); });

  for (const StagePlan& plan : stage_plans()) {
    listeners.progressed(std::string{plan.name});
    if (plan.stage == Stage::health) {
      read_counters_again();
    } else {
      run_stage(plan);
    }
    listeners.stage_ended(plan.stage);
  }
  const std::scoped_lock lock{mutex_};
  state_.finished = true;
}

}  // namespace scratchmark::accept
