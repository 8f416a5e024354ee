#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace scratchmark {

class LocalRank;

/// A barrier for the threads of devices that run a case together. With one member it does nothing.
class Rendezvous {
 public:
  explicit Rendezvous(std::size_t members = 1) : members_{members} {}
  /// One rank's own, whose other members are the ranks of all processes. Once one has left, every value is zero.
  explicit Rendezvous(LocalRank& rank) : rank_{&rank} {}

  /// Waits for every member, and gives all of them the highest of their values, which must not be negative.
  double highest(double value);
  /// Whether any member says so.
  bool any(bool wish) { return highest(wish ? 1 : 0) != 0; }
  void meet() { highest(0); }
  /// The others no longer wait for this member.
  void leave();

 private:
  void finish_round_if_full();

  LocalRank* rank_ = nullptr;
  std::mutex mutex_;
  std::condition_variable round_finished_;
  std::size_t members_ = 1;
  std::size_t waiting_ = 0;
  std::uint64_t round_ = 0;
  double highest_so_far_ = 0;
  double agreed_ = 0;
};

}  // namespace scratchmark
