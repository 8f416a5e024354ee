#include "backends/device.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace scratchmark {

void Device::call_library(Stream /*stream*/, std::string_view name, const std::function<void(void*)>& /*call*/) {
  throw std::logic_error(fmt::format("{} needs a GPU, not {}", name, info().id()));
}

void require_launchable(const Kernel& kernel, const DeviceInfo& device, Grid grid,
                        std::span<const std::byte> arguments) {
  const auto refuse = [&](const std::string& cause) {
    throw std::logic_error("cannot launch the kernel " + std::string{kernel.name} + ": " + cause);
  };
  if (arguments.size() != kernel.argument_bytes) refuse("wrong argument struct");
  if (!kernel.family->runs_on(device)) refuse("it is not built for " + device.architecture);
  if (grid.threads > kernel.family->max_threads) {
    refuse("its limit is " + std::to_string(kernel.family->max_threads) + " threads in a block");
  }
}

void upload(Device& device, Address to, std::span<const std::byte> from) {
  device.copy(main_stream, Direction::to_device, to, reinterpret_cast<Address>(from.data()), from.size());
  device.synchronize();
}

void download(Device& device, std::span<std::byte> to, Address from) {
  device.copy(main_stream, Direction::to_host, reinterpret_cast<Address>(to.data()), from, to.size());
  device.synchronize();
}

}  // namespace scratchmark
