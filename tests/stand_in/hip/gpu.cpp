#include "tests/stand_in/hip/gpu.hpp"

#include <dlfcn.h>

#include <cstring>
#include <limits>

#include "tests/stand_in/hip/execution.hpp"

namespace scratchmark::stand_in {
namespace {

bool is_named(const KernelMetadata& kernel, const std::string& part) {
  return !part.empty() && kernel.name.find(part) != std::string::npos;
}

}  // namespace

Address Gpu::allocate(std::uint64_t bytes) {
  if (bytes > free_bytes()) throw Refusal{out_of_memory};
  return memory_.allocate(bytes, place_);
}

void Gpu::copy(hip::Stream stream, void* to, const void* from, std::uint64_t bytes) {
  const auto check = [&](const void* pointer) {
    const auto address = reinterpret_cast<Address>(pointer);
    const Allocation* const allocation = memory_.around(address);
    require(pointer != nullptr, invalid_value, "a copy with a null pointer");
    require(allocation == nullptr || allocation->holds(address, bytes), invalid_value, "a copy leaves its allocation");
  };
  check(to);
  check(from);
  const Allocation* const target = memory_.around(reinterpret_cast<Address>(to));
  const bool is_to_peer = target != nullptr && target->device.value_or(place_) != place_;
  timeline_.queue(stream, [=, this] {
    std::memcpy(to, from, bytes);
    if (is_to_peer && faults().has_bad_peer_link) *static_cast<std::byte*>(to) ^= std::byte{1};
    return seconds_for(bytes, 0);
  });
}

hip::Module Gpu::load(const void* image) {
  CodeObject code{image};
  Dl_info file{};
  require(dladdr(image, &file) == 0, invalid_image, "the image lies in a mapped file, which ROCm 6.2 opens again");
  require(code.version <= (rocm_major() == 5 ? 4 : 5), invalid_image, "the code object is too new for this ROCm");
  if (code.architecture != architecture_of(pose_)) {
    throw Refusal{no_binary_for_gpu, "the code object is for " + code.architecture};
  }
  std::string copy{code.image};
  return modules_.add({std::move(code), std::move(copy)});
}

void Gpu::unload(hip::Module module) {
  timeline_.drain();
  const Module& loaded = modules_.at(module);
  require(loaded.code.image == loaded.image_when_loaded, invalid_image, "the image changed while it was loaded");
  modules_.remove(module);
}

hip::Function Gpu::function(hip::Module module, const std::string& name) {
  const auto& kernels = modules_.at(module).code.kernels;
  const auto found = kernels.find(name);
  if (found == kernels.end()) throw Refusal{not_found, "the code object has no kernel " + name};
  return functions_.add({module, found->second});
}

void Gpu::launch(hip::Stream stream, hip::Function function, std::uint32_t blocks, std::uint32_t threads,
                 void** arguments) {
  auto& [module, metadata] = functions_.at(function);
  modules_.at(module);
  require(blocks != 0 && threads != 0, invalid_configuration, "an empty launch");
  require(blocks <= std::numeric_limits<std::int32_t>::max(), invalid_value, "too many blocks");
  require(std::uint64_t{blocks} * threads <= std::numeric_limits<std::uint32_t>::max(), invalid_configuration,
          "a launch of 2^32 work-items or more");
  require(threads <= metadata.max_threads, launch_failure, "more threads than the kernel was compiled for");
  require(metadata.wave_size == pose_.wave_size, invalid_image, "the kernel is for waves of another size");
  require(arguments != nullptr && metadata.argument_bytes.size() == 1, invalid_value, "a kernel takes one struct");
  require(metadata.argument_bytes.front() == argument_bytes_of(metadata.name), invalid_value,
          "the GPU's and the host's compiler size the struct differently");

  const auto* const first = static_cast<const std::byte*>(arguments[0]);
  const std::vector<std::byte> copied{first, first + metadata.argument_bytes.front()};
  const Launch launch{blocks,
                      threads,
                      pose_.wave_size,
                      pose_.compute_units,
                      [this](Address address) { return reachable(address); },
                      faults().wrong_unit,
                      faults().slow_unit};
  timeline_.queue(stream, [this, kernel = metadata, copied, launch] {
    while (is_named(kernel, faults().hung_kernel)) yield_runtime();
    const LaunchCost cost =
        is_named(kernel, faults().dropped_kernel) ? LaunchCost{} : execute(kernel.name, copied, launch);
    // So slow that a sample needs no more than one pass, which is all that can be simulated in good time.
    constexpr double instruction_seconds = 1e-7;
    const double seconds =
        seconds_for(cost.bytes, cost.sleeps) + (instruction_seconds * static_cast<double>(cost.on_chip_instructions));
    return is_named(kernel, faults().slow_kernel) ? 3 * seconds : seconds;
  });
}

const Settings& Gpu::faults() const {
  static const Settings none;
  return settings_.faulty_device < 0 || settings_.faulty_device == place_ ? settings_ : none;
}

const Allocation* Gpu::reachable(Address address) const {
  const Allocation* const allocation = memory_.around(address);
  if (allocation == nullptr) return nullptr;
  const int owner = allocation->device.value_or(place_);
  return owner == place_ || peers_.contains(owner) ? allocation : nullptr;
}

double Gpu::seconds_for(std::uint64_t bytes, std::uint64_t sleeps) const {
  return (static_cast<double>(bytes) / settings_.gbps / 1e9) + (static_cast<double>(sleeps + 1) / 1e6);
}

}  // namespace scratchmark::stand_in
