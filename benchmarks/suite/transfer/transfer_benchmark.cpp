#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/suite/declarations.hpp"
#include "benchmarks/suite/stream/stream_tuning.hpp"
#include "benchmarks/suite/transfer/peer_latency_workload.hpp"
#include "benchmarks/suite/transfer/transfer_workload.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

StreamLaunches copy_kernel(const TransferPlan& plan, const Target& target) {
  if (plan.bytes % sizeof(Wide) != 0) throw Unsupported("the kernel copies multiples of 16 bytes");
  const TuningKey key = stream_key("copy", /*doubles=*/true);
  const bool over_a_link = plan.route != Route::local && !target.device.is_host();
  // A link needs few blocks, and they must leave room for the kernel that goes the other way.
  const LaunchShape shape =
      over_a_link ? LaunchShape{256, 4, "none"} : stream_tunable().choose(target.tuning, target.device, key).shape;
  return {target.device, stream_kernels().kernel(stream_kernel_name(key, shape)), shape, plan.bytes,
          over_a_link ? std::optional<std::uint64_t>{target.device.compute_units} : std::nullopt};
}

DeviceInfo peer_of(const Case& chosen, const Target& target) {
  const std::vector<DeviceInfo>& devices = target.siblings;
  const auto ordinal = chosen.number("peer");
  if (devices.size() < 2) throw Unsupported(fmt::format("{} has no peer", target.device.id()));
  if (!ordinal) {
    const auto next = std::ranges::upper_bound(devices, target.device.ordinal, {}, &DeviceInfo::ordinal);
    return next == devices.end() ? devices.front() : *next;
  }
  const auto peer =
      std::ranges::find_if(devices, [&](const DeviceInfo& one) { return std::cmp_equal(one.ordinal, *ordinal); });
  if (peer == devices.end())
    throw Unsupported(fmt::format("there is no device {}:{}", target.device.backend, *ordinal));
  return *peer;
}

std::vector<DeviceInfo> all_peers_of(const Case& chosen, const Target& target) {
  const std::uint64_t gpus = chosen.number("gpus").value_or(target.siblings.size());
  if (target.siblings.size() < 2) throw Unsupported(fmt::format("{} has no peer", target.device.id()));
  if (gpus > target.siblings.size()) throw Unsupported(fmt::format("there are only {} GPUs", target.siblings.size()));
  std::vector<DeviceInfo> peers;
  std::ranges::copy_if(std::span{target.siblings}.first(gpus), std::back_inserter(peers),
                       [&](const DeviceInfo& peer) { return peer.ordinal != target.device.ordinal; });
  return peers;
}

std::unique_ptr<Workload> plan_transfer(const Case& chosen, const Target& target) {
  TransferPlan plan{.route = chosen.choice<Route>("direction"),
                    .bytes = chosen.count("size"),
                    .host_memory = chosen.word("memory") == "pageable" ? Memory::pageable : Memory::pinned};
  if (plan.route == Route::peer_latency) return make_peer_latency_workload(peer_of(chosen, target), plan.bytes);
  if (plan.route == Route::peer) {
    plan.resolved.set("peer", plan.peers.emplace_back(peer_of(chosen, target)).id());
  } else if (plan.route == Route::all_peers) {
    plan.peers = all_peers_of(chosen, target);
    plan.resolved.set("peers", plan.peers.size());
  }
  if (chosen.axes.contains("memory")) plan.resolved.set("numa_node", target.device.numa_node);
  if (chosen.word("engine") == "kernel") {
    plan.kernel = copy_kernel(plan, target);
    plan.resolved.set("blocks", plan.kernel->blocks());
  }
  auto workload = make_transfer_workload(std::move(plan));
  target.require_room(workload->describe().scratch_bytes);
  return workload;
}

/// Kernels cannot touch pageable memory, and the runtime moves it one way at a time. Only a kernel can walk a chain.
bool transfer_makes_sense(const Case& chosen, const DeviceInfo& device) {
  if (chosen.word("memory") == "pageable") return chosen.word("engine") == "copy" && chosen.word("direction") != "both";
  if (chosen.word("direction") == "peer-latency" && chosen.word("engine") != "kernel") return false;
  return chosen.number("peer") != static_cast<std::uint64_t>(device.ordinal);
}

/// Several GPUs get the matrix of peers.
void adapt_transfer(std::vector<Axis>& axes, std::span<const DeviceInfo> devices) {
  std::vector<std::string> ordinals;
  for (const DeviceInfo& device : devices) {
    if (!device.is_host()) ordinals.push_back(std::to_string(device.ordinal));
  }
  if (ordinals.size() < 2) return;
  // A default must not touch a GPU that was not chosen. With one peer, all peers would repeat its case.
  const bool are_the_first = std::ranges::all_of(devices, [&](const DeviceInfo& device) {
    return device.is_host() || static_cast<std::size_t>(device.ordinal) < ordinals.size();
  });
  const bool adds_all_peers = are_the_first && ordinals.size() > 2;
  set_defaults(axes, "direction",
               fmt::format("to-device,to-host,both,local,peer,{}peer-latency", adds_all_peers ? "all-peers," : ""));
  if (are_the_first) set_defaults(axes, "gpus", std::to_string(ordinals.size()));
  set_defaults(axes, "peer", join(ordinals, ","));
}

/// A table of the peers at the largest size, a line for each device.
std::vector<Finding> peer_findings(const DeviceRecord& device, std::span<const Result* const> results) {
  std::vector<const Result*> copies;
  std::ranges::copy_if(results, std::back_inserter(copies), [](const Result* result) {
    return result->resolved.contains("peer") && result->axes.get("engine") == Value{"copy"};
  });
  if (copies.empty()) return {};
  const std::uint64_t bytes = std::ranges::max(copies, {}, &Result::bytes_read)->bytes_read;
  Finding finding{
      "peers", device.id, fmt::format("GB/s from {} at {}:", device.id, format_rounded_size(bytes)), {{"size", bytes}}};
  for (const Result* result : copies) {
    if (result->bytes_read != bytes) continue;
    const std::string peer = result->resolved.get("peer").to_string();
    finding.text += fmt::format("  to {} {:.1f}{}", peer, result->value.value_or(0),
                                result->resolved.get("direct") == Value{true} ? "" : " (through the host)");
    finding.details.set(peer, result->value);
  }
  return {finding};
}

Traits transfer_traits(const Fields& axes) {
  constexpr std::uint64_t large_copy = 16 * MiB;
  const std::string direction = axes.get("direction").to_string();
  if (direction == "peer-latency")
    return {.operation = direction, .curve = "size", .spans_caches = true, .scatter = Scatter::link};
  Traits traits{.measures = direction == "peer" || direction == "all-peers" ? Measures::peer_link : Measures::host_link,
                .operation = direction,
                .curve = "size",
                .spans_caches = true,
                .scatter = Scatter::link};
  if (direction == "to-device") traits.headline = "From the host";
  if (direction == "to-host") traits.headline = "To the host";
  if (direction == "local") {
    traits.measures = Measures::local_copy;
    traits.headline = "Copy within the device";
    traits.scatter = Scatter::on_chip;
  }
  // An imported copy of unknown size has the other tool's default, which is large.
  const bool is_small = axes.get("size").count().value_or(large_copy) < large_copy;
  if (is_small || direction == "both" || axes.get("memory") == Value{"pageable"}) {
    traits.scatter = Scatter::runtime_calls;
  }
  return traits;
}

std::optional<double> transfer_peak(const Case& chosen, const DeviceInfo& device) {
  return chosen.word("direction") == "local" ? memory_peak(chosen, device) : std::nullopt;
}

SelftestSettings selftest_settings(const DeviceInfo& /*device*/) { return {{AxisSetting{"size", "20016"}}}; }

}  // namespace

Benchmark transfer_benchmark() {
  return {.name = "transfer",
          .summary = "Copies to and from the host, within the device, and to its peers",
          .axes = {{.name = "direction",
                    .help = "both is to and from the host at once; several GPUs add the last three to the default",
                    .words = {"to-device", "to-host", "both", "local", "peer", "all-peers", "peer-latency"},
                    .defaults = "to-device,to-host,both,local"},
                   {.name = "memory",
                    .help = "on the host; pageable goes one way, by the copy engine",
                    .words = {"pinned", "pageable"},
                    .defaults = "pinned,pageable",
                    .only_with = {"direction", {"to-device", "to-host", "both"}}},
                   {.name = "peer",
                    .help = "number of the other GPU; by default each of the chosen ones",
                    .type = AxisType::count,
                    .words = {"next"},
                    .defaults = "next",
                    .lowest = 0,
                    .only_with = {"direction", {"peer", "peer-latency"}}},
                   {.name = "gpus",
                    .help = "copy to the GPUs whose number is below this",
                    .type = AxisType::count,
                    .words = {"all"},
                    .defaults = "all",
                    .lowest = 2,
                    .only_with = {"direction", {"all-peers"}}},
                   {.name = "engine",
                    .help = "the runtime's copy, or a kernel",
                    .words = {"copy", "kernel"},
                    .defaults = "copy,kernel"},
                   {.name = "size",
                    .help = "bytes in one copy, or of the walk",
                    .type = AxisType::size,
                    .defaults = "8KiB:512MiB:x16"}},
          .plan = plan_transfer,
          .selftest = {selftest_settings},
          .traits = transfer_traits,
          .peak = transfer_peak,
          .adapt_defaults = adapt_transfer,
          .makes_sense = transfer_makes_sense,
          .conclude = peer_findings};
}

}  // namespace scratchmark
