#pragma once

#include <optional>
#include <string>

#include "benchmarks/core/benchmark.hpp"
#include "benchmarks/core/workspace.hpp"
#include "benchmarks/suite/collective/collective_plan.hpp"

namespace scratchmark {

/// One rank's scratch: the input, and then the slots for the outputs, which are poisoned whenever they are not in use.
class CollectiveBuffers {
 public:
  CollectiveBuffers(const CollectivePlan& plan, const Target& target);

  [[nodiscard]] const CollectivePlan& plan() const { return plan_; }
  /// With the scratch, and the bytes of one operation.
  [[nodiscard]] Description describe() const;
  /// The input is at offset zero.
  [[nodiscard]] std::uint64_t slot_offset(std::uint64_t slot) const { return input_bytes_ + (slot * slot_bytes_); }

  /// All ranks must have the same seed.
  void prepare(Workspace& workspace, std::uint64_t seed);
  /// Writes into the first slot what the library should.
  void write_output(Workspace& workspace, std::uint32_t peer) const;
  /// Checks the first slots and poisons them again. It keeps wrong data for verify, so that the ranks stay in step.
  void check_outputs(Workspace& workspace, std::uint64_t slots, std::uint32_t peer);
  /// Throws WrongData if an output was wrong, or the input has changed. `name_of` names the rank that sent the data.
  void verify(Workspace& workspace, const std::function<std::string(std::uint32_t)>& name_of) const;
  [[nodiscard]] bool has_wrong_output() const { return first_wrong_.has_value(); }

 private:
  struct WrongOutput {
    TallyTotals totals;
    std::uint64_t slots = 0;
    std::uint32_t peer = 0;
  };

  void launch_on(Workspace& workspace, const Kernel& kernel, const kernels::RankBuffer& buffer, std::uint64_t offset,
                 std::uint64_t stride_bytes, std::uint64_t copies) const;
  void poison(Workspace& workspace, std::uint64_t slots) const;

  CollectivePlan plan_;
  Kernel fill_;
  Kernel check_;
  /// With their padding.
  std::uint64_t input_bytes_;
  std::uint64_t slot_bytes_;
  std::uint64_t seed_ = 0;
  std::optional<WrongOutput> first_wrong_;
};

}  // namespace scratchmark
