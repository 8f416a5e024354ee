#include "tests/stand_in/hip/timeline.hpp"

#include <algorithm>

namespace scratchmark::stand_in {

void Timeline::destroy_stream(hip::Stream stream) {
  drain();
  streams_.remove(stream);
}

void Timeline::queue(hip::Stream stream, Task task) { streams_.at(stream).push_back({std::move(task), nullptr}); }

void Timeline::record(hip::Stream stream, hip::Event event) {
  Mark& latest = events_.at(event);
  const auto mark = std::make_shared<std::optional<double>>();
  queue(stream, [this, mark] {
    *mark = now_;
    return 0.0;
  });
  latest = mark;
}

void Timeline::wait(hip::Stream stream, hip::Event event) {
  streams_.at(stream).push_back({[] { return 0.0; }, latest_record(event)});
}

void Timeline::wait_until(hip::Stream stream, std::function<bool()> has_happened) {
  streams_.at(stream).push_back({[] { return 0.0; }, nullptr, std::move(has_happened)});
}

void Timeline::drain() {
  while (!run_ready_work()) yield_runtime();
}

bool Timeline::run_ready_work() {
  if (fault_) throw Refusal{*fault_};
  try {
    // Restarts from the newest stream whenever one has advanced.
    for (auto stream = streams_.all().rbegin(); stream != streams_.all().rend();) {
      stream = advance(stream->second) ? streams_.all().rbegin() : std::next(stream);
    }
  } catch (const Refusal& refusal) {
    fault_ = refusal.error();
    throw;
  }
  return std::ranges::none_of(
      streams_.all(), [](const auto& stream) { return !stream.second.empty() && stream.second.front().condition; });
}

double Timeline::seconds_between(hip::Event start, hip::Event stop) {
  const std::optional<double> from = *latest_record(start);
  const std::optional<double> to = *latest_record(stop);
  if (!from || !to) throw Refusal{not_ready, "the time of an event that was not waited for"};
  return *to - *from;
}

Timeline::Mark Timeline::latest_record(hip::Event event) {
  Mark mark = events_.at(event);
  require(mark != nullptr, invalid_handle, "the event was never recorded");
  return mark;
}

bool Timeline::advance(std::deque<Step>& steps) {
  if (steps.empty() || (steps.front().awaited && !steps.front().awaited->has_value())) return false;
  if (steps.front().condition && !steps.front().condition()) return false;
  now_ += steps.front().task();
  steps.pop_front();
  return true;
}

}  // namespace scratchmark::stand_in
