#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backends/collective/communicator.hpp"
#include "benchmarks/core/roster.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {

class RankGroup;

/// One rank, for the thread that drives its GPU. All ranks of a job make the same calls in the same order.
///
/// Every operation follows an agreement among all ranks. A rank that skips or fails a case says so in its next
/// agreement, so no operation is ever left waiting for it.
class LocalRank {
 public:
  /// The device is null if it could not be opened.
  LocalRank(RankGroup& group, std::uint32_t index, Device* device) : group_{group}, index_{index}, device_{device} {}

  [[nodiscard]] const RankGroup& group() const { return group_; }
  [[nodiscard]] std::uint32_t number() const;

  /// An agreement on the highest of all ranks' values. Zero once a rank has left the case.
  double highest(double value);
  /// An agreement on their mean. Throws Unsupported if a rank has left the case.
  double mean(double value);
  void meet() { mean(0); }
  /// Ends this rank's part in a case.
  void leave() noexcept;

  /// Meets the others, has `queue` queue operations on the device, and waits for those.
  void communicate(Device& device, const std::function<void(Communicator&)>& queue);
  /// The last call.
  void disconnect() noexcept;
  /// Drops the connection without the other ranks.
  void abort() noexcept { communicator_.reset(); }

 private:
  friend class RankGroup;

  struct Agreement {
    double highest = 0;
    double sum = 0;
    /// One more than the highest rank that is leaving, or zero.
    double leaver = 0;
  };

  Agreement agree(double value, bool is_leaving);
  Communicator& connect();
  /// Any error in `work` leaves the ranks out of step, and so fails the group.
  void guarded(const std::function<void()>& work);

  RankGroup& group_;
  std::uint32_t index_;
  Device* device_;
  std::unique_ptr<Communicator> communicator_;
  /// A rank that has left the present case.
  std::optional<std::uint32_t> leaver_;
};

/// How far the ranks of one process have got.
struct GroupProgress {
  /// For each rank, a count that is the same on all that have got equally far.
  std::vector<std::uint64_t> steps{};
  /// Since any of them took a step.
  double idle_seconds = 0;
  /// The first error of the library or a device that left them out of step. It names the rank.
  std::optional<std::string> error{};
};

/// The ranks of one process. Any thread may ask about their progress.
class RankGroup {
 public:
  /// There is a device for each local rank, and an entry in `infos`.
  RankGroup(Roster roster, std::span<Device* const> devices, std::vector<DeviceInfo> infos);

  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] bool spans_processes() const { return roster_.size() > ranks_.size(); }
  /// Throws Unsupported if these devices cannot run collectives, and MeasurementError if the library is broken.
  [[nodiscard]] const nccl::CollectiveLibrary& library() const;
  [[nodiscard]] std::size_t local_ranks() const { return ranks_.size(); }
  LocalRank& local(std::size_t index) { return ranks_.at(index); }

  /// For when the ranks start on something after a pause.
  void restart_idle_time();
  [[nodiscard]] GroupProgress progress() const;

 private:
  friend class LocalRank;

  /// A barrier of the local ranks. Throws MeasurementError once the group has failed.
  LocalRank::Agreement combine(LocalRank::Agreement own);
  nccl::UniqueId id();
  void step(std::uint32_t index);
  void fail(std::uint32_t rank, std::string_view why);

  Roster roster_;
  std::vector<DeviceInfo> infos_;
  std::deque<LocalRank> ranks_;
  std::mutex id_mutex_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::uint64_t> steps_;
  WallClock since_step_;
  std::optional<std::string> error_;
  std::size_t waiting_ = 0;
  std::uint64_t round_ = 0;
  LocalRank::Agreement so_far_;
  LocalRank::Agreement agreed_;
};

}  // namespace scratchmark
