#include "tools/measure/check/preparation.hpp"

#include <fmt/core.h>

#include "common/text.hpp"

namespace scratchmark::check {

void require_outside_baseline(const std::vector<Output>& outputs, const std::vector<std::string>& baselines) {
  std::error_code ignored;
  for (const std::string& baseline : baselines) {
    const std::filesystem::path place =
        std::filesystem::weakly_canonical(std::filesystem::absolute(baseline), ignored) / "";
    for (const Output& output : outputs) {
      const std::filesystem::path file =
          std::filesystem::weakly_canonical(std::filesystem::absolute(output.path), ignored) / "";
      if (file != place && !(output.format->name == "json" && file.native().starts_with(place.native()))) continue;
      throw UsageError(
          fmt::format("{} would change the baseline: name another output", in_quotes(output.path.native())));
    }
  }
}

std::vector<ChosenDevice> discover(NodeCheck& node, const Options& options, const Floors& floors,
                                   const Context& context) {
  const std::string wanted = options.text("device").value_or("all");
  std::vector<ChosenDevice> devices;
  try {
    devices = choose_devices(wanted, context, HostFallback::never);
    node.hidden = hidden_devices(wanted, devices);
  } catch (const MeasurementError& error) {
    node.why_no_device = error.what();
  }
  std::vector<DeviceRecord> records;
  for (const ChosenDevice& device : devices) node.devices.push_back({records.emplace_back(to_record(device.info))});
  if (to_lower(wanted) == "all" && !node.expected_devices) {
    const std::size_t gpus = floors.gpus_for(node.run, std::move(records));
    node.expects_as_baseline = gpus != 0;
    if (gpus != 0) node.expected_devices = gpus;
  }
  node.discovered = true;
  return devices;
}

}  // namespace scratchmark::check
