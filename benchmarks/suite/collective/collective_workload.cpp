#include "benchmarks/suite/collective/collective_workload.hpp"

#include <algorithm>
#include <set>

#include "benchmarks/core/rank_group.hpp"
#include "benchmarks/core/stopwatch.hpp"
#include "benchmarks/suite/collective/collective_buffers.hpp"
#include "benchmarks/suite/collective/pair_schedule.hpp"

namespace scratchmark {
namespace {

Fields job_fields(const LocalRank& rank) {
  const Roster& roster = rank.group().roster();
  const nccl::CollectiveLibrary& library = rank.group().library();
  std::set<std::string_view> hosts;
  for (const RankPlace& place : roster.ranks) hosts.insert(place.host);
  return {{"rank", rank.number()},        {"ranks", roster.size()},
          {"hosts", hosts.size()},        {"job", roster.job},
          {"library", library.product},   {"library_version", library.version},
          {"library_path", library.path}, {"library_variables", library.variables}};
}

/// What the collectives and the pairs have in common.
class RankWorkload : public Workload {
 public:
  RankWorkload(CollectiveTest test, std::uint64_t size, const Target& target)
      : rank_{*target.rank},
        job_fields_{job_fields(rank_)},
        buffers_{plan_collective(test, size, rank_.number(), roster().size()), target} {}

  [[nodiscard]] Description describe() const override {
    Description description = buffers_.describe();
    description.resolved = job_fields_;
    description.resolved.set("bytes", plan().bytes());
    return description;
  }

  void prepare(Workspace& workspace) override {
    // An agreement is on a double, which holds 53 bits.
    const double seed = rank_.highest(static_cast<double>(workspace.seed() >> 11U));
    buffers_.prepare(workspace, static_cast<std::uint64_t>(seed));
  }

  void verify(Workspace& workspace) override {
    // If a rank has left, the samples may have been cut short.
    rank_.meet();
    verify_buffers(workspace);
  }

 protected:
  [[nodiscard]] const Roster& roster() const { return rank_.group().roster(); }
  [[nodiscard]] const CollectivePlan& plan() const { return buffers_.plan(); }
  [[nodiscard]] LocalRank& rank() const { return rank_; }

  /// The seconds of so many operations. The checks between batches are not timed. In `pairs`, a rank without a peer
  /// only keeps in step.
  double time_operations(Workspace& workspace, std::uint64_t operations, std::optional<std::uint32_t> peer) {
    constexpr Event start{0};
    constexpr Event stop{1};
    Device& device = workspace.device();
    const bool rests = plan().test == CollectiveTest::pairs && !peer;
    double seconds = 0;
    for (std::uint64_t done = 0; done < operations; done += plan().slots) {
      const std::uint64_t batch = std::min(plan().slots, operations - done);
      rank_.communicate(device, [&](Communicator& communicator) {
        if (rests) return;
        // Otherwise the first operation would include the wait for the last rank to start.
        peer ? communicator.queue_barrier_with(*peer) : communicator.queue_barrier();
        device.record(main_stream, start);
        for (std::uint64_t slot = 0; slot < batch; ++slot) queue(workspace, communicator, slot, peer.value_or(0));
        device.record(main_stream, stop);
      });
      if (rests) continue;
      seconds += device.seconds_between(start, stop);
      buffers_.check_outputs(workspace, batch, peer.value_or(0));
      // Now, since a link that corrupts data may hang next.
      if (buffers_.has_wrong_output()) verify_buffers(workspace);
    }
    return seconds;
  }

  void report_bus_bandwidth(Result& result, double gbps) const {
    const double algorithm_gbps = gbps / plan().bus_factor();
    result.secondary_metrics = {{"time_us", static_cast<double>(plan().bytes()) / algorithm_gbps / 1e3},
                                {"algbw_gbps", algorithm_gbps},
                                {"busbw_gbps", gbps}};
  }

 private:
  void verify_buffers(Workspace& workspace) const {
    buffers_.verify(workspace, [&](std::uint32_t rank) { return roster().name_of(rank); });
  }

  void queue(const Workspace& workspace, Communicator& communicator, std::uint64_t slot, std::uint32_t peer) const {
    Device& device = workspace.device();
    const Address from = workspace.base();
    const Address to = from + buffers_.slot_offset(slot);
    const std::uint64_t count = plan().count;
    switch (plan().test) {
      case CollectiveTest::all_reduce: communicator.all_reduce(device, to, from, count); break;
      case CollectiveTest::all_gather: communicator.all_gather(device, to, from, count); break;
      case CollectiveTest::reduce_scatter: communicator.reduce_scatter(device, to, from, count); break;
      case CollectiveTest::all_to_all: communicator.all_to_all(device, to, from, count); break;
      case CollectiveTest::pairs: communicator.send_receive(device, to, from, count, peer); break;
    }
  }

  LocalRank& rank_;
  Fields job_fields_;
  CollectiveBuffers buffers_;
};

class CollectiveWorkload final : public RankWorkload {
 public:
  using RankWorkload::RankWorkload;

  /// The time is the mean over the ranks, as in nccl-tests.
  Sample run(Workspace& workspace, std::uint64_t passes) override {
    const double seconds = rank().mean(time_operations(workspace, passes, std::nullopt));
    return {plan().bus_factor() * pass_rate(plan().bytes(), passes, seconds), seconds};
  }

  void report(Result& result, std::span<const double> /*part_medians*/) const override {
    report_bus_bandwidth(result, result.value.value_or(0));
  }
};

/// A sample goes through all rounds, and has a part for each peer.
class PairsWorkload final : public RankWorkload {
 public:
  PairsWorkload(std::uint64_t size, std::uint64_t max_rounds, const Target& target)
      : RankWorkload{CollectiveTest::pairs, size, target},
        peers_{pair_schedule(roster().ranks, plan().rank)},
        all_rounds_{peers_.size()} {
    // Only one rank rests in a round, and none twice, so two rounds give each a peer.
    peers_.resize(std::min(all_rounds_, std::max<std::uint64_t>(max_rounds, 1 + (plan().ranks % 2))));
  }

  [[nodiscard]] Description describe() const override {
    Description description = RankWorkload::describe();
    description.resolved.merge({{"rounds", peers_.size()}, {"all_rounds", all_rounds_}});
    return description;
  }

  /// Each sample is long, and the ranks' medians would rarely all be steady.
  [[nodiscard]] SamplingHints sampling_hints() const override { return {.is_burst = true}; }

  Sample run(Workspace& workspace, std::uint64_t passes) override {
    std::vector<double> times;
    for (const std::optional<std::uint32_t>& peer : peers_) {
      const double seconds = time_operations(workspace, passes, peer);
      if (peer) times.push_back(seconds);
    }
    // A rank is done once its data is in the library's buffers, so only the later end has timed both directions.
    rank().communicate(workspace.device(), [&](Communicator& communicator) {
      auto own = times.begin();
      for (const std::optional<std::uint32_t>& peer : peers_) {
        if (!peer) continue;
        *own = std::max(*own, communicator.swap_with(*peer, *own));
        ++own;
      }
    });
    Sample sample;
    for (const double seconds : times) sample.parts.push_back(pass_rate(plan().bytes(), passes, seconds));
    sample.value = median(sample.parts);
    sample.seconds = median(times);
    return sample;
  }

  void report(Result& result, std::span<const double> part_medians) const override {
    for (const std::optional<std::uint32_t>& peer : peers_) {
      if (!peer) continue;
      const RankPlace& place = roster().ranks[*peer];
      result.links.push_back({*peer, place.host, place.device, part_medians[result.links.size()]});
    }
    std::ranges::sort(result.links, {}, &LinkResult::rank);
    result.value = median(part_medians);
    report_bus_bandwidth(result, *result.value);
  }

 private:
  std::vector<std::optional<std::uint32_t>> peers_;
  std::uint64_t all_rounds_;
};

class RankDataWorkload final : public Workload {
 public:
  RankDataWorkload(CollectiveTest test, std::uint64_t size, const Target& target)
      : buffers_{plan_collective(test, size, 1, 3), target} {}

  [[nodiscard]] Description describe() const override { return buffers_.describe(); }
  void prepare(Workspace& workspace) override { buffers_.prepare(workspace, workspace.seed()); }

  Sample run(Workspace& workspace, std::uint64_t passes) override {
    const double seconds = time_window(workspace.device(), passes, {[&] { buffers_.write_output(workspace, 0); }});
    buffers_.check_outputs(workspace, 1, 0);
    return {pass_rate(describe().bytes_written, passes, seconds), seconds};
  }

  void verify(Workspace& workspace) override {
    buffers_.verify(workspace, [](std::uint32_t /*rank*/) { return "the device itself"; });
  }

 private:
  CollectiveBuffers buffers_;
};

}  // namespace

std::unique_ptr<Workload> make_collective_workload(CollectiveTest test, std::uint64_t size, std::uint64_t max_rounds,
                                                   const Target& target) {
  if (test == CollectiveTest::pairs) return std::make_unique<PairsWorkload>(size, max_rounds, target);
  return std::make_unique<CollectiveWorkload>(test, size, target);
}

std::unique_ptr<Workload> make_rank_data_workload(CollectiveTest test, std::uint64_t size, const Target& target) {
  return std::make_unique<RankDataWorkload>(test, size, target);
}

}  // namespace scratchmark
