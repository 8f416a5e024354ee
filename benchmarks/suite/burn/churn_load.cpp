#include "benchmarks/suite/burn/churn_load.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/core/data.hpp"
#include "benchmarks/core/workload.hpp"
#include "benchmarks/suite/burn/churn_args.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

using kernels::churn_tile_bytes;
using kernels::ChurnFault;

std::string describe(ChurnFault fault) {
  switch (fault.step()) {
    case ChurnFault::Step::main_memory:
      return fmt::format("wrong data from main memory at offset {}, read by compute unit {}", fault.offset(),
                         fault.unit());
    case ChurnFault::Step::shared_memory:
      return fmt::format("wrong data in the shared memory of compute unit {}", fault.unit());
    case ChurnFault::Step::vector_arithmetic: break;
  }
  return fmt::format("wrong vector arithmetic on compute unit {}", fault.unit());
}

}  // namespace

ChurnLoad::ChurnLoad(const DeviceInfo& device, std::uint64_t bytes)
    : kernel_{churn_kernels().kernel("churn")},
      tiles_{bytes / churn_tile_bytes},
      max_blocks_{device.block_limit(kernels::churn_threads)} {
  if (tiles_ == 0) throw Unsupported(fmt::format("needs at least {}", format_rounded_size(churn_tile_bytes)));
}

std::uint64_t ChurnLoad::bytes() const { return tiles_ * churn_tile_bytes; }

void ChurnLoad::prepare(Workspace& workspace) {
  std::mt19937_64 random{workspace.seed()};
  chain_ = choose_chain(Precision::fp32, kernels::churn_steps, random);
  content_ = {workspace.random_data()};
  fill(workspace, {{DataRange{0, bytes()}}}, content_);
}

void ChurnLoad::queue(Workspace& workspace, Stream stream, std::uint64_t tiles) {
  const kernels::Content sums = starting_sums(Precision::fp32, content_.data);
  while (tiles != 0) {
    const std::uint64_t blocks = std::min({tiles, tiles_ - next_tile_, max_blocks_});
    workspace.next_launch_moves(2 * blocks * churn_tile_bytes);
    launch(workspace.device(), stream, kernel_, {static_cast<std::uint32_t>(blocks), kernels::churn_threads},
           kernels::ChurnArgs{.scratch = workspace.scratch(content_.data),
                              .offset = next_tile_ * churn_tile_bytes,
                              .inversion = content_.flipped_bits,
                              .kept_bits = sums.kept_bits,
                              .sum_bits = sums.flipped_bits,
                              .factor = chain_.factor,
                              .gain = chain_.gain});
    ++launches_;
    tiles -= blocks;
    next_tile_ = (next_tile_ + blocks) % tiles_;
    if (next_tile_ == 0) content_ = content_.poisoned();
  }
}

void ChurnLoad::verify(Workspace& workspace) const {
  const TallyTotals timed = workspace.tally().read();
  if (timed.first_wrong) {
    throw WrongData(
        fmt::format("{}; {} in all", describe({*timed.first_wrong}), counted(timed.wrong_count, "wrong value")));
  }
  require_work(timed.work, launches_, "launches");
  // No launch has read the last writes yet.
  const std::uint64_t inverted = next_tile_ * churn_tile_bytes;
  if (inverted != 0) check(workspace, {{DataRange{0, inverted}}}, content_.poisoned());
  check(workspace, {{DataRange{inverted, bytes() - inverted}}}, content_);
}

}  // namespace scratchmark
