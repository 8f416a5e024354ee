#include "benchmarks/runner/tracing_device.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace scratchmark {

TracingDevice::TracingDevice(std::unique_ptr<Device> inner, TraceLog& log)
    : ForwardingDevice{std::move(inner)}, log_{log}, place_{log.add_device({info().id(), info().name})} {}

void TracingDevice::begin_phase(std::size_t& allowance) {
  allowance_ = &allowance;
  synchronize();
  ForwardingDevice::record(main_stream, anchor_);
  ForwardingDevice::synchronize();
  // The anchor was reached a few microseconds ago, so work appears that much later in the trace.
  anchor_ns_ = std::max(log_.now_ns(), latest_ns_);
}

bool TracingDevice::admit_detail() {
  if (allowance_ == nullptr) return false;
  if (*allowance_ == 0 || !log_.has_room_for_detail()) {
    log_.leave_out();
    return false;
  }
  --*allowance_;
  return true;
}

Address TracingDevice::allocate(Memory memory, std::uint64_t bytes) {
  const Address address = ForwardingDevice::allocate(memory, bytes);
  if (memory == Memory::device) own_memory_[address] = address + bytes;
  return address;
}

void TracingDevice::release(Memory memory, Address address, std::uint64_t bytes) noexcept {
  own_memory_.erase(address);
  ForwardingDevice::release(memory, address, bytes);
}

template <class Call>
void TracingDevice::queue(SpanKind kind, std::string_view name, Stream stream, std::uint64_t bytes, const Call& call) {
  // Names are constants, so their addresses tell them apart.
  if (name.data() != progress_.last_name.data()) progress_.before_name = progress_.launches;
  progress_.last_kind = kind;
  progress_.last_name = name;
  progress_.bytes += bytes;
  ++progress_.launches;
  if (bytes == 0) progress_.to_unknown_bytes = progress_.launches;
  if (stream != main_stream) progress_.to_side_stream = progress_.launches;
  if (!each_ || !admit_detail()) {
    call();
    return;
  }

  const Event start = own_event(2 * pending_.size());
  const Event stop = own_event((2 * pending_.size()) + 1);
  const std::int64_t called_ns = log_.now_ns();
  ForwardingDevice::record(stream, start);
  call();
  ForwardingDevice::record(stream, stop);
  const std::uint64_t correlation = log_.add_call({SpanKind::call, name, place_, {}, called_ns, log_.now_ns()});
  pending_.push_back({.kind = kind,
                      .name = name,
                      .device = place_,
                      .stream = static_cast<std::uint32_t>(stream),
                      .start_ns = called_ns,
                      .correlation = correlation,
                      .bytes = bytes});
}

void TracingDevice::copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) {
  queue(SpanKind::copy, copy_name(direction, to, from), stream, bytes,
        [&] { ForwardingDevice::copy(stream, direction, to, from, bytes); });
}

void TracingDevice::launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) {
  queue(SpanKind::kernel, kernel.name, stream, std::exchange(next_bytes_, 0),
        [&] { ForwardingDevice::launch(stream, kernel, grid, arguments); });
}

void TracingDevice::call_library(Stream stream, std::string_view name, const std::function<void(void*)>& call) {
  queue(SpanKind::kernel, name, stream, 0, [&] { ForwardingDevice::call_library(stream, name, call); });
}

void TracingDevice::record(Stream stream, Event event) {
  Mark& mark = estimate_of(event);
  mark.progress = progress_;
  mark.host_ns = log_.now_ns();
  ForwardingDevice::record(stream, mark.event);
}

void TracingDevice::wait(Stream stream, Event event) { ForwardingDevice::wait(stream, estimate_of(event).event); }

void TracingDevice::synchronize() {
  // After a fault they have no times.
  std::vector<Span> launches = std::exchange(pending_, {});
  ForwardingDevice::synchronize();
  for (std::size_t index = 0; index < launches.size(); ++index) {
    add_work(launches[index], own_event(2 * index), own_event((2 * index) + 1));
  }
}

double TracingDevice::seconds_between(Event start, Event stop) {
  const Mark from = estimate_of(start);
  const Mark to = estimate_of(stop);
  const double seconds = ForwardingDevice::seconds_between(from.event, to.event);
  if (!each_ && to.progress.launches > from.progress.launches && admit_detail()) add_interval(from, to);
  return seconds;
}

void TracingDevice::add_interval(const Mark& start, const Mark& stop) {
  const std::uint64_t before = start.progress.launches;
  const Progress& after = stop.progress;
  const std::uint64_t launches = after.launches - before;
  const bool alike = after.before_name <= before;
  const std::string name = alike ? std::string{after.last_name} + (launches == 1 ? "" : " (batch)") : "mixed batch";
  Span work{.kind = after.last_kind,
            .name = name,
            .device = place_,
            .start_ns = start.host_ns,
            .launches = launches == 1 ? 0 : launches};
  if (after.to_side_stream <= before) work.stream = 0;
  if (alike && after.to_unknown_bytes <= before) work.bytes = after.bytes - start.progress.bytes;
  work.correlation = log_.add_call({SpanKind::call, name, place_, {}, start.host_ns, stop.host_ns});
  add_work(work, start.event, stop.event);
}

std::string_view TracingDevice::copy_name(Direction direction, Address to, Address from) const {
  if (direction == Direction::to_device) return "Memcpy HtoD";
  if (direction == Direction::to_host) return "Memcpy DtoH";
  const auto is_own = [&](Address address) {
    const auto above = own_memory_.upper_bound(address);
    return above != own_memory_.begin() && address < std::prev(above)->second;
  };
  return is_own(to) && is_own(from) ? "Memcpy DtoD" : "Memcpy PtoP";
}

void TracingDevice::add_work(Span work, Event start, Event stop) {
  const auto since_anchor = [&](Event event) {
    return static_cast<std::int64_t>(std::llround(1e9 * ForwardingDevice::seconds_between(anchor_, event)));
  };
  const std::int64_t from = since_anchor(start);
  const std::int64_t to = std::max(from, since_anchor(stop));
  // Work cannot start before its call, so where it seems to, the device's clock has fallen behind.
  anchor_ns_ = std::max(anchor_ns_, work.start_ns - from);
  work.start_ns = anchor_ns_ + from;
  work.end_ns = anchor_ns_ + to;
  latest_ns_ = std::max(latest_ns_, work.end_ns);
  log_.add(work);
}

TracingDevice::Mark& TracingDevice::estimate_of(Event event) {
  const auto index = static_cast<std::size_t>(event);
  while (marks_.size() <= index) marks_.push_back({Event{events_++}});
  return marks_[index];
}

Event TracingDevice::own_event(std::size_t index) {
  while (own_events_.size() <= index) own_events_.push_back(Event{events_++});
  return own_events_[index];
}

}  // namespace scratchmark
