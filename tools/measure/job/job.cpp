#include "tools/measure/job/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "common/files.hpp"

namespace scratchmark {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr const char* members_file = "members";

std::string status_file(std::uint64_t process) { return fmt::format("process-{}", process); }

/// Up to a thousand processes, the file server gets at most 500 writes a second.
double reading_seconds_for(std::uint64_t processes) {
  return std::clamp(2e-3 * static_cast<double>(processes), 0.1, 2.0);
}

std::optional<ProcessStatus> read_status(const JobFolder& folder, std::uint64_t process) {
  return status_from(folder.read(status_file(process)).value_or(std::vector<std::string>{}));
}

/// Nothing stands for a file that could not be read, or is not of this run.
void update(ObservedProcess& process, std::optional<ProcessStatus> status) {
  const bool is_new = status && (!process.status || status->beat != process.status->beat);
  process.unchanged_readings = is_new ? 0 : process.unchanged_readings + 1;
  if (status) process.status = std::move(status);
  if (process.status && !process.status->error.empty()) ++process.readings_with_error;
}

}  // namespace

Job::Job(const std::filesystem::path& shared_folder, const LauncherJob& launched, const std::string& host)
    : launched_{launched},
      folder_{shared_folder, launched.key},
      reading_seconds_{reading_seconds_for(launched.size)},
      observed_(is_leader() ? launched.size : 1),
      layout_{slurm_layout(environment_variable("SLURM_STEP_NODELIST").value_or(""),
                           environment_variable("SLURM_STEP_TASKS_PER_NODE").value_or(""), launched.size)},
      own_{.token = random_token(), .host = host, .node = environment_variable("SLURMD_NODENAME").value_or(host)} {
  publish();
  thread_ = std::thread{&Job::keep_watch, this};
}

Job::~Job() { end_watch(); }

void Job::end_watch() {
  {
    const std::scoped_lock lock{mutex_};
    is_over_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Job::keep_watch() {
  std::unique_lock lock{mutex_};
  while (!is_over_) {
    lock.unlock();
    std::optional<Diagnosis> failure;
    try {
      observe();
      publish();
    } catch (const std::exception& error) {
      failure = {Holdup{error.what()}, true};
    }
    lock.lock();
    // Ranks that have met can finish without the folder.
    if (failure && !members_ && !diagnosis_.is_final) diagnosis_ = *failure;
    changed_.notify_all();
    changed_.wait_for(lock, Seconds{reading_seconds_}, [&] { return is_over_ || std::exchange(is_urgent_, false); });
  }
}

void Job::publish() {
  std::unique_lock lock{mutex_};
  if (const auto group = group_.lock()) {
    GroupProgress progress = group->progress();
    own_.steps = std::move(progress.steps);
    own_.error = progress.error.value_or("");
  }
  if (is_leader() && own_.stopped.empty()) own_.diagnosis = diagnosis_;
  ++own_.beat;
  const ProcessStatus status = own_;
  lock.unlock();
  folder_.write(status_file(launched_.rank), to_lines(status));
  lock.lock();
  published_ = status.beat;
  is_known_ = is_leader() ? std::ranges::all_of(observed_, [](const auto& one) { return one.status.has_value(); })
                          : !status.leader.empty();
}

void Job::observe_as_leader(std::size_t process, std::optional<ProcessStatus> status) {
  const bool is_ours = status && (process == 0 ? status->token : status->leader) == own_.token;
  const bool is_member = !members_ || (status && status->token == members_->processes[process].token);
  update(observed_[process], is_ours && is_member ? std::move(status) : std::nullopt);
}

/// A file that changes is not a leftover.
void Job::observe_leader(std::optional<ProcessStatus> status) {
  ObservedProcess& leader = observed_.front();
  const auto is_proven = [&] { return status && leader.status && status->token == leader.status->token; };
  const bool has_changed =
      status && unproven_leader_ && status->token == unproven_leader_->token && status->beat != unproven_leader_->beat;
  if (status && has_changed && !members_ && !is_proven()) {
    leader = {status};
    const std::scoped_lock lock{mutex_};
    own_.leader = status->token;
  }
  update(leader, is_proven() ? status : std::nullopt);
  if (status) unproven_leader_ = std::move(status);
}

void Job::observe() {
  if (is_leader()) {
    for (std::size_t process = 0; process < observed_.size(); ++process)
      observe_as_leader(process, read_status(folder_, process));
  } else {
    observe_leader(read_status(folder_, 0));
  }
  std::unique_lock lock{mutex_};
  const auto group = group_.lock();
  const JobView view{observed_, reading_seconds_, group ? group->progress().idle_seconds : age_.seconds(),
                     members_ ? &*members_ : nullptr, layout_};
  if (!diagnosis_.is_final) diagnosis_ = is_leader() ? diagnose_job(view) : follow_leader(view);
  if (members_ || diagnosis_.is_final) return;
  const bool are_all_ready = !diagnosis_.holdup;
  lock.unlock();

  if (const auto written = read_status(folder_, launched_.rank); written && written->token != own_.token) {
    throw MeasurementError(fmt::format("another process is rank {} in {} too: give each job its own {}", launched_.rank,
                                       folder_.path().native(), job_variable));
  }
  if (are_all_ready || !is_leader()) settle_members();
}

void Job::settle_members() {
  std::optional<JobMembers> members;
  if (is_leader()) {
    members.emplace();
    for (const ObservedProcess& process : observed_)
      members->processes.push_back(process.status.value_or(ProcessStatus{}));
    if (const std::uint32_t ranks = members->roster_for(0).size(); ranks > max_ranks)
      throw MeasurementError(fmt::format("the job has {} ranks, and the limit is {}", ranks, max_ranks));
    members->id = library_->new_id();
    folder_.write(members_file, to_lines(*members));
  } else {
    if (!observed_.front().status) return;
    members = members_from(folder_.read(members_file).value_or(std::vector<std::string>{}));
    // Only a list that was made for this very process holds its token.
    if (!members || members->processes.size() != launched_.size ||
        members->processes[launched_.rank].token != own_.token) {
      return;
    }
  }
  const std::scoped_lock lock{mutex_};
  members_ = std::move(members);
}

Roster Job::meet(const std::vector<RankPlace>& own, const nccl::CollectiveLibrary& library, const std::string& work,
                 double timeout_seconds, const std::function<void(const Diagnosis&)>& report) {
  std::unique_lock lock{mutex_};
  library_ = &library;
  for (const RankPlace& place : own) own_.devices.push_back(place.device);
  own_.library = fmt::format("{} {}", library.product, library.version);
  own_.work = work;
  for (const WallClock clock; !members_; changed_.wait_for(lock, Seconds{0.1})) {
    Diagnosis now = diagnosis_;
    lock.unlock();
    Holdup holdup = now.holdup.value_or(Holdup{"rank 0 has not listed the ranks"});
    if (now.is_final) {
      stop(holdup.text, now);
      linger();
    } else if (clock.seconds() > timeout_seconds) {
      holdup.text = fmt::format("no meeting in {:g} s (--rank-timeout): {}", timeout_seconds, holdup.text);
      now = {holdup, true};
    }
    report(now);
    if (now.is_final) throw MeasurementError(holdup.text);
    lock.lock();
  }
  return members_->roster_for(launched_.rank);
}

void Job::follow(std::weak_ptr<const RankGroup> group) {
  const std::scoped_lock lock{mutex_};
  group_ = std::move(group);
}

Diagnosis Job::diagnosis() const {
  const std::scoped_lock lock{mutex_};
  return diagnosis_;
}

void Job::stop(const std::string& why, const Diagnosis& cause) {
  std::unique_lock lock{mutex_};
  if (is_over_ || !own_.stopped.empty()) return;
  own_.stopped = why;
  own_.diagnosis = cause;
  is_urgent_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, Seconds{1}, [&, earlier = own_.beat] { return published_ > earlier; });
}

void Job::linger() {
  std::unique_lock lock{mutex_};
  changed_.wait_for(lock, Seconds{3 + (4 * reading_seconds_)}, [&] { return is_known_; });
}

void Job::finish() {
  end_watch();
  if (is_leader()) folder_.remove(members_file);
  folder_.remove(status_file(launched_.rank));
}

}  // namespace scratchmark
