#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "tests/stand_in/hip/handles.hpp"

namespace scratchmark::stand_in {

/// Lets other threads into the runtime for a moment.
void yield_runtime();

/// One device's streams, events and simulated clock. Nothing runs until the caller waits for it, and then the newest
/// stream goes first, so that a wait which the caller forgot shows as wrong data or a wrong time.
class Timeline {
 public:
  /// Does its work and gives the seconds that it took.
  using Task = std::function<double()>;

  hip::Stream create_stream() { return streams_.add({}); }
  void destroy_stream(hip::Stream stream);
  hip::Event create_event() { return events_.add(nullptr); }
  void destroy_event(hip::Event event) { events_.remove(event); }

  void queue(hip::Stream stream, Task task);
  /// Holds the stream until something outside the device has happened.
  void wait_until(hip::Stream stream, std::function<bool()> has_happened);
  void record(hip::Stream stream, hip::Event event);
  void wait(hip::Stream stream, hip::Event event);
  /// Runs all that is queued. After a task has failed it always throws, as a GPU stays broken after a fault.
  void drain();
  /// The same, as far as it goes without waiting for anything outside. False if that is not all.
  bool run_ready_work();
  [[nodiscard]] double seconds_between(hip::Event start, hip::Event stop);

 private:
  /// One record of an event, with its time once the stream has reached it.
  using Mark = std::shared_ptr<std::optional<double>>;

  struct Step {
    Task task;
    Mark awaited;
    std::function<bool()> condition{};
  };

  Mark latest_record(hip::Event event);
  bool advance(std::deque<Step>& steps);

  Handles<std::deque<Step>> streams_{"stream"};
  Handles<Mark> events_{"event"};
  double now_ = 0;
  std::optional<hip::Error> fault_;
};

}  // namespace scratchmark::stand_in
