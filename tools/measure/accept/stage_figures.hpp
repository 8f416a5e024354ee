#pragma once

#include <string>

#include "tools/measure/accept/acceptance.hpp"

namespace scratchmark::accept {

/// The figures of a stage that has passed, in a few words.
std::string describe_figures(Stage stage, const StageRecord& record, const DeviceRecord& device);

/// The threshold with the highest floor. Null if the probe has none.
const Threshold* deciding_threshold(const check::Probe& probe);

}  // namespace scratchmark::accept
