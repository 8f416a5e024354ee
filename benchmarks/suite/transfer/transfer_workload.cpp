#include "benchmarks/suite/transfer/transfer_workload.hpp"

#include <deque>

#include "benchmarks/core/data.hpp"
#include "benchmarks/core/stopwatch.hpp"
#include "common/units.hpp"
#include "common/wall_clock.hpp"

namespace scratchmark {
namespace {

/// One direction of a transfer, between a range of the scratch and the remote side: the host, a peer, or more of the
/// scratch. The remote side is filled and checked through the range, so every check runs on the device under test.
struct Channel {
  DataRange device_side;
  bool outward = false;
  Address remote = 0;
};

class TransferWorkload final : public Workload {
 public:
  explicit TransferWorkload(TransferPlan plan) : plan_{std::move(plan)}, pitch_{round_up(plan_.bytes, 4 * KiB)} {
    const std::uint32_t element = plan_.bytes % sizeof(Wide) == 0 ? sizeof(Wide) : 1;
    channels_.push_back({{0, plan_.bytes, element}, plan_.route != Route::to_device});
    if (plan_.route == Route::both) channels_.push_back({{pitch_, plan_.bytes, element}, false});
    // Each peer gets other data, so a copy that goes to the wrong one shows.
    for (std::size_t peer = 1; peer < plan_.peers.size(); ++peer)
      channels_.push_back({{peer * pitch_, plan_.bytes, element}, true});
  }

  /// A link's bytes count once, on the side of the device under test.
  [[nodiscard]] Description describe() const override {
    const bool local = plan_.route == Route::local;
    const bool reads = plan_.route != Route::to_device;
    const bool writes = plan_.route != Route::to_host && plan_.peers.empty();
    const std::uint64_t sources = std::max<std::uint64_t>(plan_.peers.size(), 1);
    return {.scratch_bytes = plan_.bytes + (pitch_ * (reads && writes ? 1 : sources - 1)),
            .bytes_read = reads ? sources * plan_.bytes : 0,
            .bytes_written = writes ? plan_.bytes : 0,
            .footprint = local ? 2 * plan_.bytes : 0,
            .resolved = plan_.resolved};
  }

  void prepare(Workspace& workspace) override {
    content_ = {workspace.random_data()};
    reserve_remote_sides(workspace);
    for (const Channel& channel : channels_) {
      fill(workspace, {&channel.device_side, 1}, content_);
      if (!channel.outward) copy(workspace, main_stream, channel, true);
    }
    workspace.device().synchronize();
  }

  Sample run(Workspace& workspace, std::uint64_t passes) override {
    const Pass pass{[&] { queue_pass(workspace); }, channels_.size(), static_cast<std::uint32_t>(channels_.size())};
    const double seconds = plan_.host_memory == Memory::pageable ? time_on_host(workspace.device(), passes, pass)
                                                                 : time_window(workspace.device(), passes, pass);
    passes_ += passes;
    const Description description = describe();
    return {pass_rate(description.bytes_read + description.bytes_written, passes, seconds), seconds};
  }

  void poison(Workspace& workspace) override {
    for (const Channel& channel : channels_) {
      fill(workspace, {&channel.device_side, 1}, content_.poisoned());
      if (!channel.outward) continue;
      copy(workspace, main_stream, channel, true);
      fill(workspace, {&channel.device_side, 1}, content_);
    }
  }

  void verify(Workspace& workspace) override {
    for (const Channel& channel : channels_) {
      if (channel.outward) {
        fill(workspace, {&channel.device_side, 1}, content_.poisoned());
        copy(workspace, main_stream, channel, false);
      }
      check(workspace, {&channel.device_side, 1}, content_);
    }
    if (plan_.kernel)
      require_work(workspace.tally().read().work, passes_ * channels_.size() * plan_.kernel->count(), "launches");
  }

  void finish() override {
    peer_memory_.clear();
    for (const std::unique_ptr<Device>& peer : peers_) peer->close();
  }

  void report(Result& result, std::span<const double> /*part_medians*/) const override {
    if (!plan_.peers.empty()) result.resolved.set("direct", direct_);
  }

 private:
  /// The runtime stages pageable memory in the calling thread, and the device's events would miss part of that.
  static double time_on_host(Device& device, std::uint64_t passes, const Pass& pass) {
    const WallClock clock;
    for (std::uint64_t done = 0; done < passes; ++done) pass.queue();
    device.synchronize();
    return clock.seconds();
  }

  void reserve_remote_sides(Workspace& workspace) {
    if (plan_.peers.empty()) {
      const Address remote = plan_.route == Route::local
                                 ? workspace.base() + pitch_
                                 : workspace.reserve(plan_.host_memory, channels_.size() * pitch_);
      for (Channel& channel : channels_) channel.remote = remote + channel.device_side.offset;
    }
    for (const DeviceInfo& peer : plan_.peers) {
      direct_ = workspace.device().reach(peer) && direct_;
      if (plan_.kernel && !direct_) throw Unsupported("kernels cannot reach " + peer.id() + " directly");
      Channel& channel = channels_[peers_.size()];
      Device& opened = *peers_.emplace_back(workspace.open_peer(peer));
      channel.remote = peer_memory_.emplace_back(opened, Memory::device, plan_.bytes).address();
    }
  }

  void copy(Workspace& workspace, Stream stream, const Channel& channel, bool outward) const {
    const Address device_side = workspace.base() + channel.device_side.offset;
    const Direction over_the_link = outward ? Direction::to_host : Direction::to_device;
    const Direction direction =
        plan_.route == Route::local || !plan_.peers.empty() ? Direction::between_devices : over_the_link;
    workspace.device().copy(stream, direction, outward ? channel.remote : device_side,
                            outward ? device_side : channel.remote, plan_.bytes);
  }

  void queue_pass(Workspace& workspace) const {
    for (std::uint32_t index = 0; index < channels_.size(); ++index) {
      const Channel& channel = channels_[index];
      const Address device_side = workspace.base() + channel.device_side.offset;
      if (plan_.kernel) {
        const kernels::StreamArrays arrays{channel.outward ? device_side : channel.remote, 0,
                                           channel.outward ? channel.remote : device_side};
        plan_.kernel->queue(workspace.device(), Stream{index}, 0, arrays, workspace.tally().counters());
      } else {
        copy(workspace, Stream{index}, channel, channel.outward);
      }
    }
  }

  TransferPlan plan_;
  std::uint64_t pitch_;
  std::vector<Channel> channels_;
  kernels::Content content_{};
  std::vector<std::unique_ptr<Device>> peers_;
  std::deque<Buffer> peer_memory_;
  /// Every peer is reached without the host.
  bool direct_ = true;
  std::uint64_t passes_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_transfer_workload(TransferPlan plan) {
  return std::make_unique<TransferWorkload>(std::move(plan));
}

}  // namespace scratchmark
