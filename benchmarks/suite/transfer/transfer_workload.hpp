#pragma once

#include <memory>
#include <optional>

#include "benchmarks/core/workload.hpp"
#include "benchmarks/suite/stream/stream_launches.hpp"

namespace scratchmark {

enum class Route : std::uint8_t { to_device, to_host, both, local, peer, all_peers, peer_latency };

struct TransferPlan {
  Route route = Route::to_device;
  std::uint64_t bytes = 0;
  /// For the routes to and from the host.
  Memory host_memory = Memory::pinned;
  /// The receivers of a copy to one peer, or to several at once.
  std::vector<DeviceInfo> peers{};
  /// Nothing for the copy engine.
  std::optional<StreamLaunches> kernel{};
  Fields resolved{};
};

std::unique_ptr<Workload> make_transfer_workload(TransferPlan plan);

}  // namespace scratchmark
