#pragma once

#include <string>

#include "tools/measure/accept/acceptance.hpp"

namespace scratchmark::accept {

/// The figures of a stage that has passed, in a few words.
std::string describe_figures(Stage stage, const StageRecord& record, const DeviceRecord& device);

/// The baseline or the expected value, and only without those the node's other cards. Null if there is none.
inline const Threshold* reference_of(const check::Probe& probe) {
  return probe.thresholds.empty() ? nullptr : &probe.thresholds.front();
}

}  // namespace scratchmark::accept
