#include "benchmarks/suite/transfer/peer_latency_workload.hpp"

#include <fmt/core.h>

#include "benchmarks/core/stopwatch.hpp"
#include "benchmarks/suite/latency/chains.hpp"

namespace scratchmark {
namespace {

using kernels::Chain;

/// A load over a link takes microseconds, so this makes a pass of milliseconds.
constexpr std::uint64_t steps_per_pass = 2048;

class PeerLatencyWorkload final : public Workload {
 public:
  PeerLatencyWorkload(DeviceInfo peer, std::uint64_t bytes) : peer_info_{std::move(peer)}, bytes_{bytes} {}

  [[nodiscard]] Description describe() const override {
    return {.metric = metric::nanoseconds,
            .bytes_read = steps_per_pass * sizeof(Address),
            .footprint = bytes_,
            .resolved = {{"peer", peer_info_.id()}, {"size", bytes_}, {"steps", steps_per_pass}}};
  }

  void prepare(Workspace& workspace) override {
    if (!workspace.device().reach(peer_info_))
      throw Unsupported(fmt::format("kernels cannot reach {} directly", peer_info_.id()));
    peer_ = workspace.open_peer(peer_info_);
    chain_ = {memory_.emplace(*peer_, Memory::device, bytes_).address(), 0,
              kernels::Shuffle::of(bytes_ / Chain::line_bytes)};
    link_chains(workspace, {&chain_, 1});
    // The cursor, and then the count of finished walks.
    cursor_ = workspace.put_table(std::vector<Address>{chain_.line(0), 0});
  }

  Sample run(Workspace& workspace, std::uint64_t passes) override {
    const std::uint64_t steps = passes * steps_per_pass;
    steps_ += steps;
    const kernels::ChaseArgs args{.scratch = workspace.scratch(workspace.random_data()),
                                  .cursor = cursor_,
                                  .steps = steps,
                                  .finished = cursor_ + sizeof(Address),
                                  .walk_number = ++walks_,
                                  .load_offset = 0,
                                  .load_bytes_per_block = 0};
    Device& device = workspace.device();
    const double seconds =
        time_window(device, 1, {[&] { launch(device, main_stream, chase_kernels().kernel("chase"), {}, args); }});
    return {1e9 * seconds / static_cast<double>(steps), seconds};
  }

  void verify(Workspace& workspace) override {
    check_chains(workspace, {&chain_, 1});
    require_work(download_word(workspace.device(), cursor_ + sizeof(Address)), walks_, "walks");
    require_walked(workspace.device(), chain_, cursor_, steps_);
  }

  void finish() override {
    memory_.reset();
    if (peer_) peer_->close();
  }

 private:
  DeviceInfo peer_info_;
  std::uint64_t bytes_;
  std::unique_ptr<Device> peer_;
  std::optional<Buffer> memory_;
  Chain chain_{};
  Address cursor_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t walks_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_peer_latency_workload(DeviceInfo peer, std::uint64_t bytes) {
  if (bytes < 2 * Chain::line_bytes)
    throw Unsupported(fmt::format("a walk needs two lines of {} bytes", Chain::line_bytes));
  return std::make_unique<PeerLatencyWorkload>(std::move(peer), round_down(bytes, Chain::line_bytes));
}

}  // namespace scratchmark
