#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "tools/measure/job/job_diagnosis.hpp"
#include "tools/measure/job/job_folder.hpp"
#include "tools/measure/run/launcher.hpp"

namespace scratchmark {

/// This process's part in a job of several. A thread keeps its status in the job's folder and watches the others, so
/// the other methods touch no file, and work while the main thread hangs.
class Job {
 public:
  /// Throws MeasurementError if the folder cannot be used.
  Job(const std::filesystem::path& shared_folder, const LauncherJob& launched, const std::string& host);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Waits until all processes are ready, and calls `report` meanwhile. `work` must be the same in all. Throws
  /// MeasurementError.
  Roster meet(const std::vector<RankPlace>& own, const nccl::CollectiveLibrary& library, const std::string& work,
              double timeout_seconds, const std::function<void(const Diagnosis&)>& report);
  /// Publishes the group's progress from now on.
  void follow(std::weak_ptr<const RankGroup> group);
  [[nodiscard]] Diagnosis diagnosis() const;

  /// Tells the others why this process stops, and for whom it was waiting. Only the first call counts.
  void stop(const std::string& why, const Diagnosis& cause);
  /// After stop(), gives those that have not seen this process yet a few seconds to do so.
  void linger();
  /// After the last operation. Removes this process's files.
  void finish();

 private:
  [[nodiscard]] bool is_leader() const { return launched_.rank == 0; }
  void keep_watch();
  void publish();
  void observe();
  void observe_as_leader(std::size_t process, std::optional<ProcessStatus> status);
  void observe_leader(std::optional<ProcessStatus> status);
  void settle_members();
  void end_watch();

  LauncherJob launched_;
  JobFolder folder_;
  double reading_seconds_;

  // Only the thread uses these.
  /// All processes for the leader, and otherwise the leader alone.
  std::vector<ObservedProcess> observed_;
  /// The leader's file as it was last read, which may be of an earlier run.
  std::optional<ProcessStatus> unproven_leader_;
  std::vector<NodeTasks> layout_;
  WallClock age_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  ProcessStatus own_;
  Diagnosis diagnosis_;
  const nccl::CollectiveLibrary* library_ = nullptr;
  /// Only the thread sets it, once.
  std::optional<JobMembers> members_;
  std::weak_ptr<const RankGroup> group_;
  /// The latest beat that is in the folder.
  std::uint64_t published_ = 0;
  bool is_known_ = false;
  bool is_urgent_ = false;
  bool is_over_ = false;

  std::thread thread_;
};

}  // namespace scratchmark
