#include "tools/measure/job/ranks_of_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/cli/build_info.hpp"

namespace scratchmark {
namespace {

bool has_ranks(const Case& chosen) { return chosen.benchmark->spans_ranks; }

/// Covers all that decides which operations a rank calls.
std::string fingerprint(std::span<const Case> cases, const SamplingRules& rules, bool is_traced) {
  std::string text =
      fmt::format("{} {} {} {} {} {}", tool_version(), rules.samples.value_or(0), rules.launches.value_or(0),
                  rules.duration_seconds.value_or(0), rules.repetitions, is_traced);
  for (const Case& chosen : cases) text += chosen.name();
  return std::to_string(std::hash<std::string>{}(text));
}

/// In a job, a process that skipped every case would leave the others waiting.
const nccl::CollectiveLibrary& required_library(const DeviceRunners& runners) {
  const DeviceInfo& first = runners.front()->target().device;
  for (const auto& runner : runners) {
    runner->require_open();
    const DeviceInfo& device = runner->target().device;
    if (const auto why = why_no_collective_library(device)) throw MeasurementError(*why);
    if (device.backend != first.backend)
      throw MeasurementError(fmt::format("no library connects {} with {}", first.id(), device.id()));
  }
  return *nccl::library_for(first);
}

Roster assumed_roster(const std::vector<RankPlace>& own, const LauncherJob& launched) {
  Roster roster{.job = "none", .ranks = {}, .first_local = static_cast<std::uint32_t>(launched.rank * own.size())};
  for (std::uint64_t process = 0; process < launched.size; ++process)
    roster.ranks.insert(roster.ranks.end(), own.begin(), own.end());
  return roster;
}

}  // namespace

std::vector<Option> rank_options() {
  return {{"rendezvous", 0, "FOLDER",
           "for collective under srun or mpirun: a folder that all ranks share, through which they meet"},
          {"rank-timeout", 0, "TIME",
           fmt::format("for collective: give up on a rank that has not come, or hangs, after this long; default {:g}s",
                       default_rank_timeout_seconds)}};
}

RankSettings rank_settings_of(const Options& options, std::span<const Case> cases) {
  RankSettings settings{.is_traced = options.text("trace").value_or("none") != "none"};
  if (const auto seconds = options.parsed("rank-timeout", parse_duration)) settings.timeout_seconds = *seconds;
  const std::optional<std::string> folder = options.text("rendezvous");
  if (!folder) return settings;
  if (folder->empty()) throw UsageError("--rendezvous needs the name of a folder");
  settings.folder = *folder;
  if (const auto other = std::ranges::find_if_not(cases, has_ranks); other != cases.end()) {
    throw UsageError(
        fmt::format("--rendezvous is for -b collective alone: run {} in a step of its own", other->benchmark->name));
  }
  if (const LauncherJob launched = launcher_job(max_ranks); launched.size > 1) settings.launched = launched;
  return settings;
}

void RanksOfRun::announce(Recorder& recorder, const std::string& host) {
  if (!settings_.launched) return;
  job_ = std::make_shared<Job>(settings_.folder, *settings_.launched, host);
  recorder.on_end([job = job_](const std::optional<std::string>& trouble, const Diagnosis& cause) {
    trouble ? job->stop(*trouble, cause) : job->finish();
  });
}

void RanksOfRun::form(const DeviceRunners& runners, std::span<const Case> cases, const SamplingRules& rules,
                      RunObserver& observer) {
  if (std::ranges::none_of(cases, has_ranks)) return;
  if (!settings_.launched) {
    supervisor_.emplace(runners, settings_.timeout_seconds);
  } else if (!job_) {
    supervisor_.emplace(runners, settings_.timeout_seconds, assumed_roster(places_of(runners), *settings_.launched),
                        nullptr);
  } else {
    const nccl::CollectiveLibrary& library = required_library(runners);
    observer.starting("the rendezvous");
    Roster roster = job_->meet(places_of(runners), library, fingerprint(cases, rules, settings_.is_traced),
                               settings_.timeout_seconds, [&](const Diagnosis& now) { observer.waiting(now); });
    observer.waiting({});
    supervisor_.emplace(runners, settings_.timeout_seconds, std::move(roster),
                        [job = job_] { return job->diagnosis(); });
    job_->follow(supervisor_->group());
  }
}

void RanksOfRun::give_up(const std::string& why) {
  if (!job_) return;
  job_->stop(why, {});
  job_->linger();
}

}  // namespace scratchmark
