#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/core/roster.hpp"
#include "benchmarks/suite/collective/collective_workload.hpp"
#include "benchmarks/suite/declarations.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

/// All pairs of 64 ranks. The library keeps buffers for each peer, so memory limits the rounds as well as time.
constexpr std::uint64_t automatic_rounds = 63;

std::unique_ptr<Workload> plan_case(const Case& chosen, const Target& target) {
  const auto test = chosen.choice<CollectiveTest>("test");
  const std::uint64_t size = chosen.count("size");
  if (!target.rank) return make_rank_data_workload(test, size, target);
  const std::uint64_t rounds =
      chosen.number("rounds").value_or(chosen.word("rounds") == "all" ? max_ranks : automatic_rounds);
  return make_collective_workload(test, size, rounds, target);
}

std::string describe_links(std::span<const LinkResult> links) {
  std::vector<double> values(links.size());
  std::ranges::transform(links, values.begin(), &LinkResult::value);
  const LinkResult& slowest = *std::ranges::min_element(links, {}, &LinkResult::value);
  return fmt::format("median {:.4g} over {}, slowest {:.4g} with rank {} ({} {})", median(values),
                     counted(links.size(), "peer"), slowest.value, slowest.rank, slowest.host, slowest.device);
}

/// The pairs at the largest size, and whether they are a sample.
std::vector<Finding> pair_findings(const DeviceRecord& device, std::span<const Result* const> results) {
  const Result* largest = nullptr;
  for (const Result* result : results) {
    if (!result->links.empty() && (largest == nullptr || result->bytes_read > largest->bytes_read)) largest = result;
  }
  if (largest == nullptr) return {};
  const Value& rounds = largest->resolved.get("rounds");
  const Value& all_rounds = largest->resolved.get("all_rounds");
  const std::string sample =
      rounds == all_rounds ? ""
                           : fmt::format("; a sample of {} of {} rounds", rounds.to_string(), all_rounds.to_string());
  return {{"pairs",
           device.id,
           fmt::format("GB/s each way of rank {} ({}) at {}: {}{}", largest->resolved.get("rank").to_string(),
                       device.id, format_rounded_size(largest->bytes_read), describe_links(largest->links), sample),
           {{"size", largest->bytes_read}, {"rounds", rounds}, {"all_rounds", all_rounds}}}};
}

Traits collective_traits(const Fields& axes) {
  constexpr std::uint64_t large_message = 16 * MiB;
  const std::string test = axes.get("test").to_string();
  const bool is_small = axes.get("size").count().value_or(large_message) < large_message;
  return {.operation = test,
          .headline = test == "all-reduce" ? "All-reduce" : "",
          .curve = "size",
          .scatter = is_small ? Scatter::runtime_calls : Scatter::link};
}

SelftestSettings selftest_settings(const DeviceInfo& /*device*/) { return {{AxisSetting{"size", "4012"}}}; }

}  // namespace

Benchmark collective_benchmark() {
  return {.name = "collective",
          .summary = "Bus bandwidth between GPUs and between nodes, through NCCL or RCCL",
          .axes = {{.name = "test",
                    .help = "pairs measures the link between every two ranks",
                    .words = {"all-reduce", "all-gather", "reduce-scatter", "all-to-all", "pairs"},
                    .defaults = "all-reduce,all-gather,reduce-scatter,all-to-all"},
                   {.name = "rounds",
                    .help = "in each of which every rank has one peer; auto is all, up to 63",
                    .type = AxisType::count,
                    .words = {"auto", "all"},
                    .defaults = "auto",
                    .highest = max_ranks,
                    .only_with = {"test", {"pairs"}}},
                   {.name = "size",
                    .help = "bytes of a rank's input or output, whichever is larger",
                    .type = AxisType::size,
                    .defaults = "4KiB:1GiB:x8",
                    .lowest = sizeof(float)}},
          .plan = plan_case,
          .selftest = {selftest_settings},
          .traits = collective_traits,
          .conclude = pair_findings,
          .always_together = true,
          .spans_ranks = true};
}

}  // namespace scratchmark
