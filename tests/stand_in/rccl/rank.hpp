#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "backends/collective/nccl_api.hpp"

namespace scratchmark::stand_in {

/// The caller's mistake, which is printed.
class RcclMisuse : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bytes that go to one peer, or come from one.
struct Message {
  int peer = 0;
  std::uintptr_t address = 0;
  std::uint64_t bytes = 0;
};

/// Every operation is a set of messages.
struct RcclOperation {
  /// All ranks that take part must give the same name and type.
  std::string name;
  nccl::DataType type = nccl::DataType::float32;
  /// Combines the received messages, which then all have one address.
  std::optional<nccl::Reduction> reduction{};
  std::vector<Message> sent{};
  std::vector<Message> received{};
  /// What a rank receives in a ring, for the clock.
  double ring_bytes = 0;
};

/// One rank of a communicator.
class RcclRank : public std::enable_shared_from_this<RcclRank> {
 public:
  /// Waits for the others.
  RcclRank(std::filesystem::path folder, int number, int count);

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] int count() const { return count_; }
  void queue(const RcclOperation& operation, nccl::NativeStream stream);
  void destroy() const;
  void abort() { is_aborted_ = true; }

 private:
  using Files = std::vector<std::filesystem::path>;

  /// The fault of this operation, unless it is one that strikes at once.
  [[nodiscard]] std::string strike(std::uint64_t operation) const;
  Files next_files(const std::vector<Message>& messages, bool are_sent);
  void receive(const RcclOperation& operation, const Files& files, const std::string& fault) const;
  [[nodiscard]] double seconds_of(const RcclOperation& operation) const;

  std::filesystem::path folder_;
  int number_;
  int count_;
  int device_;
  /// By whether they were sent, and by peer.
  std::map<std::pair<bool, int>, std::uint64_t> messages_;
  std::uint64_t operations_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> is_aborted_ = false;
};

}  // namespace scratchmark::stand_in
