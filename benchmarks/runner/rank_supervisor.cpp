#include "benchmarks/runner/rank_supervisor.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>
#include <utility>

namespace scratchmark {
namespace {

constexpr std::chrono::milliseconds poll_interval{50};
/// Ranks that stand still for less than this are not held up.
constexpr double min_wait_seconds = 0.5;
/// After one rank's error, the others get this long to return with theirs.
constexpr double error_grace_seconds = 5;

std::shared_ptr<RankGroup> form_group(const DeviceRunners& runners, Roster roster) {
  std::vector<Device*> devices;
  std::vector<DeviceInfo> infos;
  for (const auto& runner : runners) {
    devices.push_back(runner->device());
    infos.push_back(runner->target().device);
  }
  auto group = std::make_shared<RankGroup>(std::move(roster), devices, std::move(infos));
  for (std::size_t index = 0; index < runners.size(); ++index) runners[index]->set_rank({group, &group->local(index)});
  return group;
}

}  // namespace

std::vector<RankPlace> places_of(const DeviceRunners& runners) {
  utsname system{};
  uname(&system);
  std::vector<RankPlace> places;
  for (const auto& runner : runners) places.push_back({std::data(system.nodename), runner->target().device.id()});
  return places;
}

RankSupervisor::RankSupervisor(const DeviceRunners& runners, double timeout_seconds)
    : RankSupervisor{runners, timeout_seconds, {random_token(), places_of(runners)}, nullptr} {}

RankSupervisor::RankSupervisor(const DeviceRunners& runners, double timeout_seconds, Roster roster,
                               std::function<Diagnosis()> ask_job)
    : group_{form_group(runners, std::move(roster))}, timeout_seconds_{timeout_seconds}, ask_job_{std::move(ask_job)} {}

/// After an exception the ranks may still be connected, and that must end before their devices do.
RankSupervisor::~RankSupervisor() {
  for (std::size_t index = 0; index < group_->local_ranks(); ++index) group_->local(index).abort();
}

Diagnosis RankSupervisor::diagnose(bool needs_others) const {
  const GroupProgress progress = group_->progress();
  if (!progress.error && progress.idle_seconds < min_wait_seconds) return {};
  Diagnosis diagnosis;
  if (needs_others) {
    diagnosis = ask_job_();
  } else if (progress.error) {
    diagnosis = {Holdup{*progress.error}, progress.idle_seconds > error_grace_seconds};
  } else if (!group_->spans_processes()) {
    diagnosis.holdup = find_laggards(group_->roster(), progress.steps);
  }
  if (!diagnosis.holdup && progress.error) diagnosis.holdup = Holdup{*progress.error};
  if (diagnosis.is_final || progress.idle_seconds < timeout_seconds_) return diagnosis;
  Holdup holdup = diagnosis.holdup.value_or(Holdup{"the library does not return"});
  holdup.text = fmt::format("no progress for {:g} s (--rank-timeout): {}", timeout_seconds_, holdup.text);
  return {std::move(holdup), true};
}

void RankSupervisor::run_on_each(const std::function<void(std::size_t)>& work, const Report& report) const {
  supervise(work, group_->spans_processes(), report);
}

void RankSupervisor::disconnect(const Report& report) const {
  const bool has_failed_a_case = group_->progress().error.has_value();
  // Other processes may be done sooner, and leave.
  supervise([&](std::size_t index) { group_->local(index).disconnect(); }, false, report);
  if (const auto error = group_->progress().error; error && !has_failed_a_case) throw MeasurementError(*error);
}

void RankSupervisor::supervise(const std::function<void(std::size_t)>& work, bool needs_others,
                               const Report& report) const {
  group_->restart_idle_time();
  std::vector<std::future<void>> running(group_->local_ranks());
  for (std::size_t index = 0; index < running.size(); ++index)
    running[index] = std::async(std::launch::async, work, index);
  Diagnosis latest;
  const auto update = [&](Diagnosis now) {
    if (now != latest) report(latest = std::move(now));
  };
  for (std::future<void>& one : running) {
    while (one.wait_for(poll_interval) != std::future_status::ready) update(diagnose(needs_others));
    one.get();
  }
  if (!needs_others || !group_->progress().error) {
    update({});
    return;
  }
  // The library also fails in the ranks whose peer has died, so the cause is for the whole job to find.
  for (update(diagnose(needs_others)); !latest.is_final; update(diagnose(needs_others)))
    std::this_thread::sleep_for(poll_interval);
  throw MeasurementError(latest.holdup.value_or(Holdup{}).text);
}

}  // namespace scratchmark
