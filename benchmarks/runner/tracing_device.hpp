#pragma once

#include <map>
#include <vector>

#include "backends/forwarding_device.hpp"
#include "benchmarks/runner/trace_log.hpp"

namespace scratchmark {

/// Puts a device's work into a trace, by the device's own clock.
///
/// Events around a launch would change the time of short work. So it adds them only on request, and otherwise queues
/// nothing of its own: it then shows the intervals that its caller times.
class TracingDevice final : public ForwardingDevice {
 public:
  TracingDevice(std::unique_ptr<Device> inner, TraceLog& log);

  [[nodiscard]] TraceLog& log() const { return log_; }
  [[nodiscard]] std::size_t place() const { return place_; }

  /// Resynchronises the device's clock with the host's, and so waits for the device. `allowance` counts down the spans
  /// of detail that may follow, and must live until the next call.
  void begin_phase(std::size_t& allowance);
  void time_each_launch(bool each) { each_ = each; }
  /// Takes one from the allowance, or counts one as left out.
  bool admit_detail();
  /// Bytes read plus bytes written.
  void next_launch_moves(std::uint64_t bytes) { next_bytes_ = bytes; }

  Address allocate(Memory memory, std::uint64_t bytes) override;
  void release(Memory memory, Address address, std::uint64_t bytes) noexcept override;
  void copy(Stream stream, Direction direction, Address to, Address from, std::uint64_t bytes) override;
  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override;
  void call_library(Stream stream, std::string_view name, const std::function<void(void*)>& call) override;
  void record(Stream stream, Event event) override;
  void wait(Stream stream, Event event) override;
  void synchronize() override;
  double seconds_between(Event start, Event stop) override;

 private:
  /// Totals of the work so far. Two of them tell what was queued in between.
  struct Progress {
    SpanKind last_kind = SpanKind::kernel;
    std::string_view last_name{};
    std::uint64_t launches = 0;
    std::uint64_t bytes = 0;
    /// The number of launches before the latest run of one name, and up to the latest of unknown bytes and the latest
    /// beside the main stream.
    std::uint64_t before_name = 0;
    std::uint64_t to_unknown_bytes = 0;
    std::uint64_t to_side_stream = 0;
  };

  /// The latest record of one of the user's events.
  struct Mark {
    Event event{};
    Progress progress{};
    std::int64_t host_ns = 0;
  };

  template <class Call>
  void queue(SpanKind kind, std::string_view name, Stream stream, std::uint64_t bytes, const Call& call);
  void add_interval(const Mark& start, const Mark& stop);
  [[nodiscard]] std::string_view copy_name(Direction direction, Address to, Address from) const;
  /// `work` comes with the time of its call as its start.
  void add_work(Span work, Event start, Event stop);
  Mark& estimate_of(Event event);
  Event own_event(std::size_t index);

  TraceLog& log_;
  std::size_t place_;
  std::size_t* allowance_ = nullptr;
  bool each_ = false;
  std::uint64_t next_bytes_ = 0;
  Progress progress_;
  /// The end of each allocation in this device's memory, by its start.
  std::map<Address, Address> own_memory_;

  /// The user's events and its own are numbered apart, and get the inner device's numbers as they first come up.
  std::vector<Mark> marks_;
  std::vector<Event> own_events_;
  std::uint32_t events_ = 0;
  Event anchor_{events_++};
  std::int64_t anchor_ns_ = 0;
  std::int64_t latest_ns_ = 0;
  /// Launches that wait for their times. Number n lies between the own events 2n and 2n + 1.
  std::vector<Span> pending_;
};

}  // namespace scratchmark
