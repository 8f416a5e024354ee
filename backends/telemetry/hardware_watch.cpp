#include "backends/telemetry/hardware_watch.hpp"

#include <condition_variable>
#include <mutex>

#include "backends/telemetry/counter_names.hpp"
#include "backends/telemetry/hardware_source.hpp"

namespace scratchmark {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds default_patience{300};
constexpr milliseconds interval_in_doubt{20};
constexpr milliseconds interval{100};
/// After the run, for a link that is still waking up.
constexpr int extra_samples = 5;

}  // namespace

class HardwareWatch::Record {
 public:
  explicit Record(HardwareSource& source) : before_{source.counters()}, link_{source.link_limit()} { sample(source); }

  /// The thread's work. The lock is never held during a call to the driver.
  void follow(HardwareSource& source) {
    while (sleep()) sample(source);
    if (stage_is(Stage::finishing)) read_again(source);
    advance_to(Stage::done);
  }

  /// Whether the thread is done within `timeout`.
  bool stop(bool read_counters, milliseconds timeout) {
    std::unique_lock lock{mutex_};
    if (stage_ == Stage::watching) {
      stage_ = read_counters ? Stage::finishing : Stage::abandoned;
      deadline_ = Clock::now() + timeout;
      changed_.notify_all();
    }
    return changed_.wait_until(lock, deadline_, [&] { return stage_ == Stage::done; });
  }

  [[nodiscard]] Fields fields() const {
    const std::scoped_lock lock{mutex_};
    Fields fields;
    for (const Fields* reading : {&before_, &after_}) {
      for (const auto& [name, value] : *reading) {
        fields.set(counter::before(name), before_.get(name));
        fields.set(counter::after(name), after_.get(name));
      }
    }
    fields.merge(events_);
    fields.merge({{"watched_seconds", seconds_},
                  {"pcie_generation_loaded", link_.link().generation},
                  {"pcie_width_loaded", link_.link().width}});
    return fields;
  }

 private:
  enum class Stage : std::uint8_t { watching, finishing, abandoned, done };

  [[nodiscard]] bool stage_is(Stage stage) const {
    const std::scoped_lock lock{mutex_};
    return stage_ == stage;
  }

  void advance_to(Stage stage) {
    const std::scoped_lock lock{mutex_};
    stage_ = stage;
    changed_.notify_all();
  }

  /// False once the run is over.
  bool sleep() {
    std::unique_lock lock{mutex_};
    return !changed_.wait_for(lock, link_.is_in_doubt() ? interval_in_doubt : interval,
                              [&] { return stage_ != Stage::watching; });
  }

  void sample(HardwareSource& source) {
    Fields events = source.events();
    const LinkSample link = source.link();
    const std::scoped_lock lock{mutex_};
    events_ = std::move(events);
    link_.add(link);
  }

  void read_again(HardwareSource& source) {
    sample(source);
    Fields counters = source.counters();
    {
      const std::scoped_lock lock{mutex_};
      after_ = std::move(counters);
      seconds_ = std::chrono::duration<double>{Clock::now() - start_}.count();
    }
    // Only this thread changes the link, so it reads that without the lock.
    for (int left = extra_samples; left != 0 && link_.is_in_doubt(); --left) {
      std::this_thread::sleep_for(interval_in_doubt);
      sample(source);
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Stage stage_ = Stage::watching;
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_;
  Fields before_;
  Fields after_;
  Fields events_;
  std::optional<double> seconds_;
  LoadedLink link_;
};

HardwareWatch::HardwareWatch(const DeviceInfo& info) : HardwareWatch{open_hardware_source(info), default_patience} {}

HardwareWatch::HardwareWatch(std::unique_ptr<HardwareSource> source, milliseconds timeout) : timeout_{timeout} {
  if (!source) return;
  record_ = std::make_shared<Record>(*source);
  thread_ = std::thread{[record = record_, owned = std::move(source)] { record->follow(*owned); }};
}

HardwareWatch::~HardwareWatch() {
  if (!record_) return;
  if (record_->stop(false, timeout_)) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

Fields HardwareWatch::so_far() const { return record_ ? record_->fields() : Fields{}; }

Fields HardwareWatch::finish() {
  if (record_) record_->stop(true, timeout_);
  return so_far();
}

}  // namespace scratchmark
