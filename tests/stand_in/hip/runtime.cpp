#include "tests/stand_in/hip/runtime.hpp"

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <numeric>
#include <sstream>

namespace scratchmark::stand_in {
namespace {

std::mutex runtime_mutex;
/// Never destroyed at exit, when a thread may still be inside a kernel that hangs.
Runtime* instance = nullptr;

/// Keeps the devices that a list of numbers names, up to the first entry that names none.
std::vector<std::size_t> keep_listed(const std::vector<std::size_t>& places, const char* list) {
  if (list == nullptr) return places;
  std::vector<std::size_t> kept;
  std::istringstream entries{list};
  for (std::size_t number = 0; entries >> number && number < places.size(); entries.ignore()) {
    kept.push_back(places[number]);
  }
  return kept;
}

/// The layer below HIP filters first. HIP then obeys its own variable, or else CUDA's.
std::vector<std::size_t> visible_places(std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  const char* const for_hip = std::getenv("HIP_VISIBLE_DEVICES");
  return keep_listed(keep_listed(places, std::getenv("ROCR_VISIBLE_DEVICES")),
                     for_hip != nullptr ? for_hip : std::getenv("CUDA_VISIBLE_DEVICES"));
}

}  // namespace

void yield_runtime() {
  runtime_mutex.unlock();
  std::this_thread::sleep_for(std::chrono::microseconds{500});
  runtime_mutex.lock();
}

Runtime::Runtime(Settings settings) : settings_{std::move(settings)}, log_{settings_.log} {
  for (const std::size_t place : visible_places(settings_.devices.size()))
    gpus_.emplace_back(settings_, memory_, place);
}

hip::Error Runtime::serve(const char* name, const std::function<void(Runtime&)>& call) {
  const std::scoped_lock lock{runtime_mutex};
  if (instance == nullptr) {
    const char* const text = std::getenv(settings_variable);
    instance = new Runtime{text != nullptr ? settings_from(text) : Settings{}};
  }
  try {
    instance->enter(name);
    call(*instance);
    return hip::Error::success;
  } catch (const Refusal& refusal) {
    if (*refusal.what() != '\0') std::cerr << "stand-in: misuse of " << name << ": " << refusal.what() << '\n';
    return refusal.error();
  }
}

void Runtime::restart(Settings settings) {
  const std::scoped_lock lock{runtime_mutex};
  delete std::exchange(instance, new Runtime{std::move(settings)});
}

Gpu& Runtime::device(int ordinal) {
  require(ordinal >= 0 && ordinal < device_count(), hip::Error::invalid_device, "no device has that number");
  return gpus_[static_cast<std::size_t>(ordinal)];
}

Gpu& Runtime::current() {
  const auto found = selected_.find(std::this_thread::get_id());
  require(found != selected_.end(), hip::Error::invalid_device, "this thread has selected no device");
  return *found->second;
}

void Runtime::drain_all() {
  const auto selected = selected_.find(std::this_thread::get_id());
  for (Gpu& gpu : gpus_) {
    // Only its own thread waits for a GPU that is set to hang.
    const bool is_own = selected != selected_.end() && selected->second == &gpu;
    if (is_own || gpu.faults().hung_kernel.empty()) gpu.timeline().drain();
  }
}

void Runtime::enter(const char* name) {
  log_ << name << '\n' << std::flush;
  ++calls_;
  const std::uint64_t failing = settings_.failing_call;
  if (failing == 0 || calls_ < failing || (calls_ > failing && !settings_.keeps_failing)) return;
  // Queued copies name host memory that the caller is about to give up. A real runtime would have finished them.
  for (Gpu& gpu : gpus_) gpu.timeline().run_ready_work();
  throw Refusal{unknown};
}

}  // namespace scratchmark::stand_in
