#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <mutex>
#include <utility>

#include "tests/stand_in/rccl/rank.hpp"
#include "tests/stand_in/rccl/settings.hpp"

// A librccl for the stand-in for ROCm 6. It refuses whatever would make the real library hang or misbehave.
namespace scratchmark::nccl {

using stand_in::RcclMisuse;
using stand_in::RcclOperation;
using stand_in::RcclRank;

// The compiler checks each definition against the backend's signature.
#pragma GCC visibility push(default)
#define SCRATCHMARK_EXPORT(name, ...)    \
  using SignatureOf##name = __VA_ARGS__; \
  extern "C" SignatureOf##name name;
SCRATCHMARK_NCCL_CALLS(SCRATCHMARK_EXPORT)  // NOLINT(readability-identifier-naming): the names are NCCL's
#undef SCRATCHMARK_EXPORT
#pragma GCC visibility pop

namespace {

constexpr Error system_error{2};
constexpr Error invalid_usage{5};

std::mutex ranks_mutex;
std::map<Comm, std::shared_ptr<RcclRank>> ranks;

/// The sends and receives since ncclGroupStart.
struct OpenGroup {
  RcclOperation operation{"ncclSend and ncclRecv"};
  Comm comm = nullptr;
  NativeStream stream = nullptr;
};
thread_local std::optional<OpenGroup> group;

Error serve(const char* name, const std::function<void()>& call) {
  try {
    call();
    return Error::success;
  } catch (const RcclMisuse& mistake) {
    std::cerr << "stand-in: misuse of " << name << ": " << mistake.what() << '\n';
    return invalid_usage;
  } catch (const std::exception&) {
    return system_error;
  }
}

std::shared_ptr<RcclRank> rank_of(Comm comm, bool remove = false) {
  const std::scoped_lock lock{ranks_mutex};
  const auto found = ranks.find(comm);
  if (found == ranks.end()) throw RcclMisuse("there is no such communicator");
  std::shared_ptr<RcclRank> rank = found->second;
  if (remove) ranks.erase(found);
  return rank;
}

std::uint64_t bytes_of(std::size_t count, DataType type) {
  if (count == 0) throw RcclMisuse("an operation on nothing");
  return count * (type == DataType::float32 ? sizeof(float) : sizeof(double));
}

enum class Shares : std::uint8_t { none, in_input, in_output };

Error collective(RcclOperation operation, Shares shares, const void* from, void* to, std::size_t count, Comm comm,
                 NativeStream stream) {
  return serve(operation.name.c_str(), [&] {
    if (group) throw RcclMisuse("a group is still open");
    const std::shared_ptr<RcclRank> rank = rank_of(comm);
    const std::uint64_t bytes = bytes_of(count, operation.type);
    for (int peer = 0; peer < rank->count(); ++peer) {
      const auto place = [&](const void* buffer, Shares own) {
        return reinterpret_cast<std::uintptr_t>(buffer) + (shares == own ? static_cast<unsigned>(peer) * bytes : 0);
      };
      operation.sent.push_back({peer, place(from, Shares::in_input), bytes});
      operation.received.push_back({peer, place(to, Shares::in_output), bytes});
    }
    // A ring's all-reduce goes round twice, with one share at a time.
    operation.ring_bytes =
        static_cast<double>(bytes) * (rank->count() - 1) * (shares == Shares::none ? 2.0 / rank->count() : 1);
    rank->queue(operation, stream);
  });
}

Error add_to_group(bool is_sent, const void* buffer, std::size_t count, DataType type, int peer, Comm comm,
                   NativeStream stream) {
  return serve(is_sent ? "ncclSend" : "ncclRecv", [&] {
    if (!group) throw RcclMisuse("outside a group, two ranks that send to each other wait for ever");
    if (group->comm != nullptr && (group->comm != comm || group->stream != stream))
      throw RcclMisuse("a group with several communicators or streams");
    group->comm = comm;
    group->stream = stream;
    RcclOperation& operation = group->operation;
    operation.type = type;
    const std::uint64_t bytes = bytes_of(count, type);
    (is_sent ? operation.sent : operation.received).push_back({peer, reinterpret_cast<std::uintptr_t>(buffer), bytes});
    if (!is_sent && peer != rank_of(comm)->number()) operation.ring_bytes += static_cast<double>(bytes);
  });
}

}  // namespace

extern "C" {

Error ncclGetVersion(int* code) {
  *code = 22'203;
  return Error::success;
}

const char* ncclGetErrorString(Error error) { return error == invalid_usage ? "invalid usage" : "system error"; }

Error ncclGetUniqueId(UniqueId* id) {
  return serve(__func__, [&] {
    const char* const parent = std::getenv(stand_in::rccl_folder_variable);
    std::string folder = std::filesystem::path{parent == nullptr ? "" : parent} / "XXXXXX";
    if (parent == nullptr || folder.size() >= id->bytes.size() || mkdtemp(folder.data()) == nullptr)
      throw RcclMisuse("the test has given no folder for messages");
    // Like a real id, it has bytes of all kinds after a zero, and every one counts.
    id->bytes.fill('\xC3');
    std::copy_n(folder.c_str(), folder.size() + 1, id->bytes.begin());
  });
}

Error ncclCommInitRank(Comm* comm, int count, UniqueId id, int number) {
  return serve(__func__, [&] {
    if (id.bytes.back() != '\xC3') throw RcclMisuse("the id is not whole");
    const auto rank = std::make_shared<RcclRank>(id.bytes.data(), number, count);
    const std::scoped_lock lock{ranks_mutex};
    *comm = rank.get();
    ranks[*comm] = rank;
  });
}

Error ncclCommDestroy(Comm comm) {
  return serve(__func__, [&] { rank_of(comm, true)->destroy(); });
}

Error ncclCommAbort(Comm comm) {
  return serve(__func__, [&] { rank_of(comm, true)->abort(); });
}

Error ncclGroupStart() {
  return serve(__func__, [] {
    if (group) throw RcclMisuse("a group is still open");
    group.emplace();
  });
}

Error ncclGroupEnd() {
  return serve(__func__, [] {
    const std::optional<OpenGroup> ended = std::exchange(group, std::nullopt);
    if (!ended) throw RcclMisuse("no group is open");
    rank_of(ended->comm)->queue(ended->operation, ended->stream);
  });
}

Error ncclAllReduce(const void* from, void* to, std::size_t count, DataType type, Reduction reduction, Comm comm,
                    NativeStream stream) {
  return collective({"ncclAllReduce", type, reduction}, Shares::none, from, to, count, comm, stream);
}

Error ncclReduceScatter(const void* from, void* to, std::size_t count, DataType type, Reduction reduction, Comm comm,
                        NativeStream stream) {
  return collective({"ncclReduceScatter", type, reduction}, Shares::in_input, from, to, count, comm, stream);
}

Error ncclAllGather(const void* from, void* to, std::size_t count, DataType type, Comm comm, NativeStream stream) {
  return collective({"ncclAllGather", type}, Shares::in_output, from, to, count, comm, stream);
}

Error ncclSend(const void* from, std::size_t count, DataType type, int peer, Comm comm, NativeStream stream) {
  return add_to_group(true, from, count, type, peer, comm, stream);
}

Error ncclRecv(void* to, std::size_t count, DataType type, int peer, Comm comm, NativeStream stream) {
  return add_to_group(false, to, count, type, peer, comm, stream);
}

}  // extern "C"
}  // namespace scratchmark::nccl
