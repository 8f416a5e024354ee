#include "benchmarks/core/rank_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "benchmarks/core/workload.hpp"

namespace scratchmark {

std::uint32_t LocalRank::number() const { return group_.roster_.first_local + index_; }

LocalRank::Agreement LocalRank::agree(double value, bool is_leaving) {
  group_.step(index_);
  const Agreement own{value, value, is_leaving ? number() + 1.0 : 0};
  // Also across processes: a thread that still allocates could block on another's operation, which waits for it.
  Agreement all = group_.combine(own);
  if (group_.spans_processes()) {
    guarded([&] {
      std::array highest{own.highest, own.leaver};
      std::array sum{own.sum};
      connect().reduce(highest, nccl::Reduction::max);
      connect().reduce(sum, nccl::Reduction::sum);
      all = {highest[0], sum[0], highest[1]};
      const bool is_a_rank = all.leaver >= 0 && all.leaver <= group_.roster_.size();
      if (!is_a_rank) throw MeasurementError("ncclAllReduce garbled a message between the ranks");
    });
  }
  if (all.leaver >= 1) leaver_ = static_cast<std::uint32_t>(all.leaver) - 1;
  return all;
}

double LocalRank::highest(double value) {
  if (leaver_) return 0;
  const double agreed = agree(value, false).highest;
  return leaver_ ? 0 : agreed;
}

double LocalRank::mean(double value) {
  const double sum = leaver_ ? 0 : agree(value, false).sum;
  // A skip, since a failure would count against this rank's GPU.
  if (leaver_) throw Unsupported(group_.roster_.name_of(*leaver_) + " could not run this case");
  return sum / group_.roster_.size();
}

void LocalRank::leave() noexcept {
  try {
    if (!leaver_) agree(0, true);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the group has failed, and keeps the reason
  }
  leaver_.reset();
}

void LocalRank::communicate(Device& device, const std::function<void(Communicator&)>& queue) {
  meet();
  guarded([&] {
    queue(connect());
    group_.step(index_);
    device.synchronize();
    group_.step(index_);
  });
}

void LocalRank::disconnect() noexcept {
  try {
    if (communicator_ && !group_.progress().error) guarded([&] { communicator_->close(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): as in leave()
  }
  abort();
  group_.step(index_);
}

Communicator& LocalRank::connect() {
  if (communicator_) return *communicator_;
  if (device_ == nullptr) throw MeasurementError("its device is not open");
  communicator_ =
      std::make_unique<Communicator>(group_.library(), *device_, group_.id(), number(), group_.roster_.size());
  group_.step(index_);
  return *communicator_;
}

void LocalRank::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    group_.fail(number(), error.what());
    // Every later use of the device would wait for what is queued.
    abort();
    throw;
  }
}

RankGroup::RankGroup(Roster roster, std::span<Device* const> devices, std::vector<DeviceInfo> infos)
    : roster_{std::move(roster)}, infos_{std::move(infos)}, steps_(devices.size()) {
  for (Device* device : devices) ranks_.emplace_back(*this, static_cast<std::uint32_t>(ranks_.size()), device);
}

const nccl::CollectiveLibrary& RankGroup::library() const {
  const DeviceInfo& first = infos_.front();
  for (const DeviceInfo& info : infos_) {
    if (info.backend != first.backend)
      throw Unsupported(fmt::format("no library connects {} with {}", first.id(), info.id()));
  }
  if (roster_.size() < 2 && !first.is_host())
    throw Unsupported("needs at least two GPUs: give --device all, or --rendezvous under srun or mpirun");
  if (const nccl::CollectiveLibrary* const found = nccl::library_for(first)) return *found;
  throw Unsupported(why_no_collective_library(first).value_or(""));
}

void RankGroup::restart_idle_time() {
  const std::scoped_lock lock{mutex_};
  since_step_ = {};
}

GroupProgress RankGroup::progress() const {
  const std::scoped_lock lock{mutex_};
  return {steps_, since_step_.seconds(), error_};
}

LocalRank::Agreement RankGroup::combine(LocalRank::Agreement own) {
  std::unique_lock lock{mutex_};
  const std::uint64_t round = round_;
  so_far_ = {std::max(so_far_.highest, own.highest), so_far_.sum + own.sum, std::max(so_far_.leaver, own.leaver)};
  if (!error_ && ++waiting_ == ranks_.size()) {
    agreed_ = std::exchange(so_far_, {});
    waiting_ = 0;
    ++round_;
    changed_.notify_all();
  }
  changed_.wait(lock, [&] { return round_ != round || error_; });
  if (round_ == round) throw MeasurementError(error_.value_or(""));
  return agreed_;
}

nccl::UniqueId RankGroup::id() {
  const std::scoped_lock lock{id_mutex_};
  if (!roster_.id) roster_.id = library().new_id();
  return *roster_.id;
}

void RankGroup::step(std::uint32_t index) {
  const std::scoped_lock lock{mutex_};
  ++steps_[index];
  since_step_ = {};
}

void RankGroup::fail(std::uint32_t rank, std::string_view why) {
  const std::scoped_lock lock{mutex_};
  if (!error_) error_ = fmt::format("{} failed: {}", roster_.name_of(rank), why);
  changed_.notify_all();
}

}  // namespace scratchmark
