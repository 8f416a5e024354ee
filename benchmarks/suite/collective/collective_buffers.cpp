#include "benchmarks/suite/collective/collective_buffers.hpp"

#include <fmt/format.h>

#include "benchmarks/core/data.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

/// As an allocation of its own would be aligned.
std::uint64_t padded_bytes(const kernels::RankBuffer& buffer) { return round_up(bytes_of(buffer), 256); }

}  // namespace

CollectiveBuffers::CollectiveBuffers(const CollectivePlan& plan, const Target& target)
    : plan_{plan},
      fill_{target.kernel(rank_data_kernels(), "fill_rank_data")},
      check_{target.kernel(rank_data_kernels(), "check_rank_data")},
      input_bytes_{padded_bytes(plan.input())},
      slot_bytes_{padded_bytes(plan.output())} {
  target.require_room(slot_offset(plan.slots));
}

Description CollectiveBuffers::describe() const {
  return {.scratch_bytes = slot_offset(plan_.slots),
          .bytes_read = bytes_of(plan_.input()),
          .bytes_written = bytes_of(plan_.output())};
}

void CollectiveBuffers::launch_on(Workspace& workspace, const Kernel& kernel, const kernels::RankBuffer& buffer,
                                  std::uint64_t offset, std::uint64_t stride_bytes, std::uint64_t copies) const {
  const std::uint64_t stride = stride_bytes / sizeof(float);
  const auto [grid, range] = cover_range(workspace.device().info(), workspace.base(), offset, copies * stride);
  workspace.check_tally().clear();
  workspace.next_launch_moves(copies * stride_bytes);
  launch(workspace.device(), main_stream, kernel, grid,
         kernels::RankDataArgs{range, plan_.values(seed_), buffer, stride, workspace.check_tally().counters()});
}

void CollectiveBuffers::poison(Workspace& workspace, std::uint64_t slots) const {
  const DataRange range{.offset = slot_offset(0), .bytes = slots * slot_bytes_};
  fill(workspace, {&range, 1}, kernels::Content{kernels::DataPattern::zeros()}.poisoned());
  workspace.device().synchronize();
}

void CollectiveBuffers::prepare(Workspace& workspace, std::uint64_t seed) {
  seed_ = seed;
  launch_on(workspace, fill_, plan_.input(), 0, input_bytes_, 1);
  poison(workspace, plan_.slots);
}

void CollectiveBuffers::write_output(Workspace& workspace, std::uint32_t peer) const {
  launch_on(workspace, fill_, plan_.output(peer), slot_offset(0), slot_bytes_, 1);
}

void CollectiveBuffers::check_outputs(Workspace& workspace, std::uint64_t slots, std::uint32_t peer) {
  launch_on(workspace, check_, plan_.output(peer), slot_offset(0), slot_bytes_, slots);
  const TallyTotals totals = workspace.check_tally().read();
  if (!first_wrong_ && (totals.first_wrong || totals.work != slots * slot_bytes_)) first_wrong_ = {totals, slots, peer};
  poison(workspace, slots);
}

void CollectiveBuffers::verify(Workspace& workspace, const std::function<std::string(std::uint32_t)>& name_of) const {
  launch_on(workspace, check_, plan_.input(), 0, input_bytes_, 1);
  require_clean_check(workspace.check_tally().read(), input_bytes_);
  if (!first_wrong_) return;
  const auto& [totals, slots, peer] = *first_wrong_;
  require_work(totals.work, slots * slot_bytes_, "bytes checked");
  const kernels::RankBuffer output = plan_.output(peer);
  const std::uint64_t element = (totals.first_wrong.value_or(0) - slot_offset(0)) % slot_bytes_ / sizeof(float);
  const std::uint64_t piece = element / output.piece_elements;
  std::string origin = "a sum over all ranks, any of which may be at fault";
  if (piece >= output.pieces) {
    origin = "beyond its end";
  } else if (output.ranks == 1) {
    origin = fmt::format("from {}", name_of(static_cast<std::uint32_t>(output.first_rank + piece)));
  }
  throw WrongData(fmt::format("wrong data in element {} of the output, {}; {} in {}", element, origin,
                              counted(totals.wrong_count, "wrong element"), counted(slots, "operation")));
}

}  // namespace scratchmark
