#include "benchmarks/runner/selftest/selftest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "backends/forwarding_device.hpp"
#include "backends/host/host_backend.hpp"
#include "benchmarks/core/kernels/core_kernels.hpp"
#include "benchmarks/core/workspace.hpp"
#include "benchmarks/runner/selftest/selftest_cases.hpp"
#include "common/text.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {
namespace {

/// After the scratch. No kernel may change these, nor the gaps between segments.
constexpr std::uint64_t guard_bytes = 16 * KiB;
constexpr std::byte guard_value{0xA5};
constexpr std::uint64_t seed = 0x5EED'5EED'5EED'5EED;

class LaunchLog final : public ForwardingDevice {
 public:
  using ForwardingDevice::ForwardingDevice;

  void launch(Stream stream, const Kernel& kernel, Grid grid, std::span<const std::byte> arguments) override {
    ForwardingDevice::launch(stream, kernel, grid, arguments);
    launched_.insert(kernel.name);
  }

  [[nodiscard]] bool has_launched(const Kernel& kernel) const { return launched_.contains(kernel.name); }

 private:
  std::unordered_set<std::string_view> launched_;
};

/// Runs one pass and its check, and returns what the scratch and the guard then hold.
std::vector<std::byte> image_after(Workload& workload, Workspace& workspace) {
  std::vector<std::byte> image(workload.describe().scratch_bytes + guard_bytes, guard_value);
  workspace.begin_case(image.size(), seed);
  upload(workspace.device(), workspace.base(), image);
  workload.prepare(workspace);
  workload.poison(workspace);
  workload.run(workspace, 1);
  workload.verify(workspace);
  workload.finish();
  download(workspace.device(), image, workspace.base());
  return image;
}

void require_same(std::span<const std::byte> found, std::span<const std::byte> expected, std::uint64_t offset) {
  const auto place = std::ranges::mismatch(found, expected).in1;
  if (place == found.end()) return;
  throw WrongData(fmt::format("the byte at offset {} differs from the host's reference",
                              offset + static_cast<std::uint64_t>(place - found.begin())));
}

Target small_target(Device& device) {
  return {.device = device.info(),
          .free_bytes = device.free_memory(),
          .scratch = {.kind = ScratchRequest::Kind::bytes, .bytes = 1 * MiB}};
}

class Selftest {
 public:
  explicit Selftest(Device& device) : workspace_{device}, target_{small_target(device)} {}

  /// False if the case is skipped, as when its kernel is not built for the device.
  bool run(const Trial& trial) {
    std::unique_ptr<Workload> workload;
    try {
      workload = trial.tested.benchmark->plan(trial.tested, target_);
    } catch (const Unsupported&) {
      return false;
    }
    const std::vector<std::byte> image = image_after(*workload, workspace_);
    if (trial.reference) {
      require_same(image,
                   image_after(*trial.reference->benchmark->plan(*trial.reference, host_target_), host_workspace_), 0);
    } else {
      require_same(std::span{image}.last(guard_bytes), std::vector(guard_bytes, guard_value),
                   image.size() - guard_bytes);
    }
    return true;
  }

 private:
  Workspace workspace_;
  Target target_;
  std::unique_ptr<Backend> host_backend_ = make_host_backend();
  std::unique_ptr<Device> host_ = host_backend_->open(host_backend_->discover().devices.front());
  Workspace host_workspace_{*host_};
  Target host_target_ = small_target(*host_);
};

void run_trials(Device& device, const Catalogue& catalogue, SelftestReport& report) {
  Selftest selftest{device};
  for (const Trial& trial : selftest_trials(catalogue, device.info())) {
    const std::string& name = trial.tested.benchmark->name;
    if (report.groups.empty() || report.groups.back().name != name) report.groups.push_back({name});
    try {
      if (!selftest.run(trial)) continue;
    } catch (const std::exception& error) {
      report.failures.push_back({trial.tested.name(), error.what(), dynamic_cast<const WrongData*>(&error) != nullptr});
      ++report.groups.back().failures;
    }
    ++report.groups.back().trials;
  }
}

}  // namespace

ExitCode SelftestReport::exit_code() const {
  if (std::ranges::any_of(failures, &SelftestFailure::wrong_data)) return ExitCode::bad_verdict;
  return passed() ? ExitCode::fine : ExitCode::not_measured;
}

std::string SelftestReport::summary() const {
  std::size_t trials = 0;
  for (const SelftestGroup& group : groups) trials += group.trials;
  const std::string not_built =
      kernels_not_built == 0 ? "" : fmt::format(" ({} more not built for this device)", kernels_not_built);
  return fmt::format("{} of {} kernels ran{}; {}, {} failed", kernels_run, kernels_run + kernels_missed.size(),
                     not_built, counted(trials, "trial"), failures.size());
}

std::optional<Result> SelftestReport::failure_on(const DeviceInfo& device) const {
  if (passed()) return std::nullopt;
  const std::string first =
      failures.empty() ? "" : fmt::format("; first {}: {}", failures.front().name, failures.front().reason);
  return Result{.name = "selftest",
                .benchmark = "selftest",
                .device = device.id(),
                .status = Status::failed,
                .reason = summary() + first,
                .wrong_data = exit_code() == ExitCode::bad_verdict};
}

SelftestReport run_selftest(Backend& backend, const DeviceInfo& device, const Catalogue& catalogue) {
  if (device.unusable) throw MeasurementError(device.id() + ": " + *device.unusable);
  const WallClock clock;
  SelftestReport report;
  LaunchLog log{backend.open(device)};
  // Timing on the host needs no hold, so no trial would launch it there.
  launch(static_cast<Device&>(log), main_stream, core_kernels().kernel("hold"), {}, kernels::HoldArgs{1});
  run_trials(log, catalogue, report);
  for (const Kernel& kernel : kernels_of(catalogue)) {
    if (log.has_launched(kernel)) {
      ++report.kernels_run;
    } else if (kernel.family->runs_on(device)) {
      report.kernels_missed.emplace_back(kernel.name);
    } else {
      ++report.kernels_not_built;
    }
  }
  if (report.failures.empty()) log.close();
  report.seconds = clock.seconds();
  return report;
}

}  // namespace scratchmark
