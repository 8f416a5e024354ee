#pragma once

#include <memory>

#include "backends/device.hpp"

namespace scratchmark {

/// Passes every call on to another device. Derive from it to watch or to change some of them.
class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(std::unique_ptr<Device> inner) : inner_{std::move(inner)} {}

  [[nodiscard]] const DeviceInfo& info() const override { return inner_->info(); }
  std::uint64_t free_memory() override { return inner_->free_memory(); }
  Address allocate(Memory memory, std::uint64_t bytes) override { return inner_->allocate(memory, bytes); }
  void release(Memory memory, Address address, std::uint64_t bytes) noexcept override {
    inner_->release(memory, address, bytes);
  }
  void discard(Address address, std::uint64_t bytes) override { inner_->discard(address, bytes); }
  bool reach(const DeviceInfo& peer) override { return inner_->reach(peer); }
  void copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) override {
    inner_->copy(stream, direction, to, from, bytes);
  }
  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
    inner_->launch(stream, kernel, grid, arguments);
  }
  void call_library(Stream stream, std::string_view name, const std::function<void(void*)>& call) override {
    inner_->call_library(stream, name, call);
  }
  void record(Stream stream, Event event) override { inner_->record(stream, event); }
  void wait(Stream stream, Event event) override { inner_->wait(stream, event); }
  void synchronize() override { inner_->synchronize(); }
  double seconds_between(Event start, Event stop) override { return inner_->seconds_between(start, stop); }
  void close() override { inner_->close(); }

 private:
  std::unique_ptr<Device> inner_;
};

}  // namespace scratchmark
