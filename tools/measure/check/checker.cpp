#include "tools/measure/check/checker.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <tuple>

#include "backends/telemetry/other_users.hpp"
#include "benchmarks/runner/quick_search.hpp"
#include "benchmarks/runner/run_cases.hpp"
#include "tools/measure/check/preparation.hpp"
#include "tools/measure/run/device_watch.hpp"

namespace scratchmark::check {
namespace {

/// A device that hangs while it holds the link must not block the others.
constexpr std::chrono::seconds link_timeout{3};

constexpr SamplingRules few_milliseconds{.sample_seconds = 1e-3, .timeout_seconds = 0, .measures_power = false};

/// Longer than it takes to detect other processes.
constexpr std::chrono::seconds partition_timeout{3};

bool could_not_be_measured(const DeviceCheck& state) {
  return state.trouble || std::ranges::any_of(state.probes, [](const Probe& probe) {
           const Result* const reading = probe.decisive_reading();
           return reading != nullptr && reading->status == Status::failed && !reading->wrong_data;
         });
}

Result left_out(const Case& chosen, const DeviceInfo& device) {
  return {.name = chosen.name(),
          .benchmark = chosen.benchmark->name,
          .device = device.id(),
          .axes = chosen.axes,
          .status = Status::skipped,
          .reason = "another process is using the device",
          .traits = chosen.traits(),
          .metric = is_arithmetic(chosen.traits()) ? metric::teraflops : metric::bandwidth};
}

}  // namespace

void Checker::begin(NodeCheck discovered) {
  const std::scoped_lock lock{mutex_};
  node_ = std::move(discovered);
}

NodeCheck Checker::so_far() const {
  const std::scoped_lock lock{mutex_};
  return node_;
}

void Checker::check_in_parallel(const std::vector<ChosenDevice>& devices, std::span<const Case> cases,
                                const Floors& floors) {
  for (const ChosenDevice& device : devices) {
    if (is_amd_partition(device.info)) probing_.insert(device.info.pci_address.value_or(""));
  }
  std::vector<std::future<void>> running;
  running.reserve(devices.size());
  for (std::size_t index = 0; index < devices.size(); ++index) {
    running.push_back(
        std::async(std::launch::async, [&, index] { check_device(index, devices[index], cases, floors); }));
  }
  for (std::future<void>& one : running) one.get();
}

void Checker::check_device(std::size_t index, const ChosenDevice& device, std::span<const Case> cases,
                           const Floors& floors) {
  DeviceCheck state{to_record(device.info)};
  const auto publish = [&] {
    const std::scoped_lock lock{mutex_};
    node_.devices[index] = state;
  };
  // Reading the counters does not open the device, so it works even while another process uses it.
  DeviceWatch watch{device.info, gpus_among(device.siblings), floors.waivers()};
  watch.record_start(state.device);
  // Only the devices change while threads run, so the run is read without the lock.
  state.configs = floors.configs_for(node_.run, state.device);
  publish();
  try {
    measure(state, device, cases_for(cases, device.info), floors, publish);
  } catch (const MeasurementError& error) {
    state.trouble = error.what();
  }
  if (could_not_be_measured(state) && is_crowded_out(*open_telemetry(device.info), device.info)) state.in_use = true;
  watch.record_end(state.device);
  state.finished = true;
  publish();
}

/// A barrier. Otherwise one partition would mistake another's check for a running job.
void Checker::wait_for_other_partitions(const DeviceInfo& device) {
  if (!is_amd_partition(device)) return;
  const std::string gpu = device.pci_address.value_or("");
  std::unique_lock lock{mutex_};
  probing_.erase(probing_.find(gpu));
  probing_done_.notify_all();
  probing_done_.wait_for(lock, partition_timeout, [&] { return !probing_.contains(gpu); });
}

void Checker::measure(DeviceCheck& state, const ChosenDevice& device, std::span<const Case> cases, const Floors& floors,
                      const std::function<void()>& publish) {
  const std::unique_ptr<Telemetry> telemetry = open_telemetry(device.info);
  // If the time limit expires while this is being confirmed, report "in use" and not "hung".
  const OnSign suspect_other_user = [&] {
    state.in_use = true;
    publish();
  };
  state.in_use = has_other_user(*telemetry, device.info, suspect_other_user);
  wait_for_other_partitions(device.info);
  if (state.in_use) {
    // The memory and the time that a check takes could ruin someone's job.
    for (const Case& chosen : cases) state.probes.push_back({left_out(chosen, device.info)});
    return;
  }
  publish();
  const DeviceRunners runners = open_runners({device}, settings_);
  DeviceRunner& runner = *runners.front();
  state.device.peak_gbps = runner.record().peak_gbps;
  state.device.properties.merge(runner.record().properties);
  std::vector<Result> planned;
  for (const Case& chosen : cases) {
    const Preview preview = runner.preview(chosen);
    runner.expect_scratch(preview.scratch_bytes);
    planned.push_back(preview.result);
  }
  for (std::vector<Threshold>& thresholds : floors.thresholds_for(node_.run, state.device, planned)) {
    state.probes.push_back({planned[state.probes.size()], std::move(thresholds)});
  }
  publish();
  // Partitions that searched concurrently would mistake each other's traffic for the effect of a launch shape.
  if (!is_amd_partition(device.info)) {
    if (const std::optional<Result> failure = search_quickly(runner, cases)) {
      state.probes.push_back({*failure, {}, {*failure}});
      publish();
    }
  }

  const auto take_reading = [&](std::size_t index) {
    std::unique_lock turn{link_, std::defer_lock};
    if (is_link_test(state.probes[index].test())) std::ignore = turn.try_lock_for(link_timeout);
    const SamplingRules rules = is_arithmetic(cases[index].traits()) ? few_milliseconds : SamplingRules{};
    state.probes[index].readings.push_back(runner.measure(cases[index], rules));
    publish();
  };
  for (std::size_t index = 0; index < cases.size(); ++index) take_reading(index);
  if (std::ranges::any_of(state.probes, [&](const Probe& probe) { return probe.needs_retry(state.device); })) {
    std::this_thread::sleep_for(pause_between_readings);
    const auto is_shared = [](const Probe& probe) { return probe.readings.front().has_flag(flag::shared); };
    state.in_use = std::ranges::none_of(state.probes, is_shared) && stays_busy(*telemetry, suspect_other_user);
    publish();
    for (std::size_t index = 0; index < cases.size(); ++index) {
      if (state.probes[index].needs_retry(state.device)) take_reading(index);
    }
  }
  runner.close();
}

CaseRequest check_request(const std::vector<std::string>& tests) {
  CaseRequest request{.sections = {{"bandwidth", {{"test", "read,write,copy"}, {"mode", "sequential"}}}}};
  if (std::ranges::count(tests, "triad") != 0)
    request.sections.push_back({"stream", {{"test", "triad"}, {"type", "double"}}});
  for (const std::string& test : tests) {
    if (is_link_test(test)) {
      request.sections.push_back(
          {"transfer", {{"direction", test}, {"memory", "pinned"}, {"engine", "copy"}, {"size", "32MiB"}}});
    }
  }
  request.sections.push_back({"compute", {{"engine", "vector"}, {"precision", "fp32"}}});
  // Every matrix unit has this precision.
  request.sections.push_back({"compute", {{"engine", "matrix"}, {"precision", "fp16"}}});
  return request;
}

}  // namespace scratchmark::check
