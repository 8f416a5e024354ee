#include "benchmarks/runner/rendezvous.hpp"

#include <algorithm>
#include <utility>

#include "benchmarks/core/rank_group.hpp"

namespace scratchmark {

double Rendezvous::highest(double value) {
  if (rank_ != nullptr) return rank_->highest(value);
  std::unique_lock lock{mutex_};
  const std::uint64_t round = round_;
  highest_so_far_ = std::max(highest_so_far_, value);
  ++waiting_;
  finish_round_if_full();
  round_finished_.wait(lock, [&] { return round_ != round; });
  return agreed_;
}

void Rendezvous::leave() {
  if (rank_ != nullptr) {
    rank_->leave();
    return;
  }
  const std::scoped_lock lock{mutex_};
  --members_;
  finish_round_if_full();
}

void Rendezvous::finish_round_if_full() {
  if (waiting_ == 0 || waiting_ < members_) return;
  agreed_ = std::exchange(highest_so_far_, 0);
  waiting_ = 0;
  ++round_;
  round_finished_.notify_all();
}

}  // namespace scratchmark
