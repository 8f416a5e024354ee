#include "tests/stand_in/rccl/rank.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "tests/stand_in/hip/library_work.hpp"
#include "tests/stand_in/rccl/settings.hpp"

namespace scratchmark::stand_in {
namespace {

template <class Signature>
Signature* runtime_call(const char* name) {
  void* const runtime = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
  if (runtime == nullptr) throw RcclMisuse("the stand-in for ROCm 6 is not loaded");
  return reinterpret_cast<Signature*>(dlsym(runtime, name));
}

void require_success(hip::Error error) {
  if (error != hip::Error::success) throw std::runtime_error("the HIP runtime refused a call");
}

int current_device() {
  int place = 0;
  require_success(runtime_call<GetCurrentDevice>("stand_in_current_device")(&place));
  return place;
}

std::istringstream setting(const char* variable) {
  const char* const text = std::getenv(variable);
  return std::istringstream{text == nullptr ? "" : text};
}

void put(const std::filesystem::path& file, const std::string& content) {
  const std::filesystem::path draft = std::filesystem::path{file} += ".draft";
  std::ofstream{draft, std::ios::binary} << content;
  std::filesystem::rename(draft, file);
}

std::string content_of(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream{file, std::ios::binary}.rdbuf();
  return content.str();
}

std::string header_of(const RcclOperation& operation, const Message& message) {
  std::ostringstream header;
  header << operation.name << " of type " << static_cast<int>(operation.type) << " with reduction "
         << static_cast<int>(operation.reduction.value_or(nccl::Reduction{-1})) << " on " << message.bytes
         << " bytes\n";
  return header.str();
}

template <class Number>
void reduce_into(std::string& total, const std::string& term, nccl::Reduction reduction) {
  for (std::size_t offset = 0; offset < total.size(); offset += sizeof(Number)) {
    Number so_far = 0;
    Number next = 0;
    std::memcpy(&so_far, &total[offset], sizeof(Number));
    std::memcpy(&next, &term[offset], sizeof(Number));
    so_far = reduction == nccl::Reduction::sum ? so_far + next : std::max(so_far, next);
    std::memcpy(&total[offset], &so_far, sizeof(Number));
  }
}

}  // namespace

RcclRank::RcclRank(std::filesystem::path folder, int number, int count)
    : folder_{std::move(folder)}, number_{number}, count_{count}, device_{current_device()} {
  if (number < 0 || number >= count) throw RcclMisuse("the rank is not below the number of ranks");
  if (!std::filesystem::is_directory(folder_)) throw RcclMisuse("the id is not from ncclGetUniqueId");
  static_cast<void>(strike(0));
  const auto file_of = [&](int rank) { return folder_ / std::to_string(rank).insert(0, "rank-"); };
  if (std::filesystem::exists(file_of(number))) throw RcclMisuse("this rank has used this id before");
  std::ostringstream own;
  own << count << ' ' << getpid() << ' ' << device_;
  put(file_of(number), own.str());
  for (int rank = 0; rank < count; ++rank) {
    while (!std::filesystem::exists(file_of(rank))) usleep(1000);
    const std::string other = content_of(file_of(rank));
    if (std::stoi(other) != count) throw RcclMisuse("the ranks disagree on their number");
    if (rank != number && other == own.str()) throw RcclMisuse("two ranks have one GPU");
  }
}

std::string RcclRank::strike(std::uint64_t operation) const {
  std::string fault;
  int rank = 0;
  std::uint64_t at = 0;
  if (!(setting(rccl_fault_variable) >> fault >> rank >> at) || (rank >= 0 && rank != number_) || at != operation)
    return "";
  if (fault == "kill") kill(getpid(), SIGKILL);
  if (fault == "error") throw std::runtime_error("an injected error");
  while (fault == "hang") pause();
  return fault;
}

RcclRank::Files RcclRank::next_files(const std::vector<Message>& messages, bool are_sent) {
  Files files;
  for (const Message& message : messages) {
    if (message.peer < 0 || message.peer >= count_) throw RcclMisuse("there is no such peer");
    std::ostringstream name;
    name << (are_sent ? number_ : message.peer) << "-to-" << (are_sent ? message.peer : number_) << '-'
         << messages_[{are_sent, message.peer}]++;
    files.push_back(folder_ / name.str());
  }
  return files;
}

void RcclRank::queue(const RcclOperation& operation, nccl::NativeStream stream) {
  if (current_device() != device_) throw RcclMisuse("the communicator is not of the current device");
  const bool counts = operation.type == nccl::DataType::float32 && operation.received.at(0).bytes > sizeof(float);
  const std::string fault = counts ? strike(++operations_) : "";
  const Files outgoing = next_files(operation.sent, true);
  const Files incoming = next_files(operation.received, false);
  LibraryWork work;
  for (const auto* messages : {&operation.sent, &operation.received}) {
    for (const Message& message : *messages) work.buffers.emplace_back(message.address, message.bytes);
  }
  work.start = [operation, outgoing] {
    for (std::size_t index = 0; index < outgoing.size(); ++index) {
      const Message& message = operation.sent[index];
      put(outgoing[index],
          header_of(operation, message).append(reinterpret_cast<char*>(message.address), message.bytes));
    }
    return 0.0;
  };
  work.can_finish = [self = shared_from_this(), incoming] {
    return self->is_aborted_ || std::ranges::all_of(incoming, [](const std::filesystem::path& file) {
             return std::filesystem::exists(file);
           });
  };
  work.finish = [self = shared_from_this(), operation, incoming, fault] {
    if (!self->is_aborted_) self->receive(operation, incoming, fault);
    --self->unfinished_;
    return self->seconds_of(operation);
  };
  require_success(runtime_call<QueueLibraryWork>("stand_in_queue")(stream, &work));
  ++unfinished_;
}

void RcclRank::receive(const RcclOperation& operation, const Files& files, const std::string& fault) const {
  std::vector<std::string> contents;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string content = content_of(files[index]);
    const std::string header = header_of(operation, operation.received[index]);
    // The real library would hang, or mix up data.
    if (!content.starts_with(header)) throw RcclMisuse("a peer is in another operation than " + header);
    contents.push_back(content.substr(header.size()));
    std::filesystem::remove(files[index]);
  }
  if (operation.reduction) {
    // Each rank adds floats in another order, as in a ring. The host's numbers must come out the same on all.
    const bool are_floats = operation.type == nccl::DataType::float32;
    if (are_floats) std::ranges::rotate(contents, contents.begin() + number_);
    for (; contents.size() > 1; contents.pop_back())
      (are_floats ? reduce_into<float> : reduce_into<double>)(contents.front(), contents.back(), *operation.reduction);
  }
  if (fault == "drop") return;
  if (fault == "flip") contents.back()[contents.back().size() - sizeof(float)] ^= 1;
  for (std::size_t index = 0; index < contents.size(); ++index)
    std::ranges::copy(contents[index], reinterpret_cast<char*>(operation.received[index].address));
}

double RcclRank::seconds_of(const RcclOperation& operation) const {
  int one = -1;
  int other = -1;
  setting(rccl_slow_link_variable) >> one >> other;
  const bool is_slow = std::ranges::any_of(
      operation.received, [&](const Message& message) { return message.peer == one && number_ == other; });
  return (is_slow ? 2 : 1) * operation.ring_bytes / rccl_bytes_per_second;
}

void RcclRank::destroy() const {
  if (unfinished_ != 0) throw RcclMisuse("operations are still queued");
}

}  // namespace scratchmark::stand_in
