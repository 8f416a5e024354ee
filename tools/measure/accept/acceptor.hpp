#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

#include "benchmarks/runner/rank_supervisor.hpp"
#include "tools/measure/accept/acceptance.hpp"
#include "tools/measure/run/device_watch.hpp"
#include "tools/measure/run/run_options.hpp"

namespace scratchmark::accept {

struct AcceptSettings {
  TargetSettings target;
  double burn_seconds = 0;
  /// A device has hung if one stage takes longer, not counting the burn's own time.
  double stage_limit_seconds = 0;
};

/// Takes all devices through the stages side by side. A device that hangs is left behind with its thread, so the
/// process must end without destroying this. Any thread may take a snapshot of its state.
class Acceptor {
 public:
  struct Listeners {
    std::function<void(const std::string& activity)> progressed;
    std::function<void(Stage)> stage_ended;
  };

  Acceptor(check::NodeCheck start, const AcceptSettings& settings, const Context& context)
      : settings_{settings}, context_{context}, state_{std::move(start)} {}

  /// Takes the node with the devices that were found. Throws UsageError if the baseline does not suit a device.
  void accept(check::NodeCheck discovered, const std::vector<ChosenDevice>& devices, const check::Floors& floors,
              const Listeners& listeners);

  /// Ends the health record. It waits for a driver only briefly, and only the first call does anything.
  void read_counters_again();

  [[nodiscard]] Acceptance so_far() const;

 private:
  /// What only the device's own thread uses.
  struct Worker {
    ChosenDevice device;
    /// Set under the lock.
    std::unique_ptr<DeviceWatch> watch{};
    std::unique_ptr<DeviceRunner> runner{};
    /// By stage, one for each of its probes.
    std::vector<std::vector<Case>> cases{};
    bool is_busy = false;
    bool has_hung = false;
  };
  using Work = std::function<void(std::size_t device)>;

  [[nodiscard]] std::vector<std::size_t> remaining() const;
  void side_by_side(const std::vector<std::size_t>& devices, Stage stage, const Work& work);
  /// Does nothing for a device that has been given up.
  void update(std::size_t device, const std::function<void(DeviceStages&, check::DeviceCheck&)>& change);

  void look_at(std::size_t device, const check::Floors& floors);
  void select_cases_for(std::size_t device, const std::vector<std::size_t>& present);
  void open(std::size_t device, const check::Floors& floors);
  /// Call it with the lock.
  [[nodiscard]] std::optional<std::string> lost_peer_of(std::size_t device) const;
  bool takes_part(std::size_t device, const StagePlan& plan);
  void on_each_device(const StagePlan& plan, const Work& work);
  void run_collectives(const std::vector<std::size_t>& devices, const Work& work);
  void run_stage(const StagePlan& plan);
  void test_itself(std::size_t device);
  void measure(std::size_t device, const StagePlan& plan);
  void measure_doubtful_again(std::size_t device, const StagePlan& plan);
  void take_reading(std::size_t device, const StagePlan& plan, std::size_t index);
  void finish(std::size_t device, const StagePlan& plan);

  const AcceptSettings& settings_;
  const Context& context_;
  const Listeners* listeners_ = nullptr;
  mutable std::mutex mutex_;
  std::condition_variable work_ended_;
  Acceptance state_;
  std::deque<Worker> workers_;
  std::deque<RankSupervisor> supervisors_;
  std::map<std::string, Result> soaks_;
  std::exception_ptr usage_error_;
  std::once_flag counters_read_;
};

}  // namespace scratchmark::accept
