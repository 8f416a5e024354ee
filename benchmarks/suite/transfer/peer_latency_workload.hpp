#pragma once

#include <memory>

#include "backends/device_info.hpp"
#include "benchmarks/core/workload.hpp"

namespace scratchmark {

/// One thread walks a random cycle through this many bytes of the peer's memory. Throws Unsupported if they are too few
/// for a cycle.
std::unique_ptr<Workload> make_peer_latency_workload(DeviceInfo peer, std::uint64_t bytes);

}  // namespace scratchmark
