#pragma once

#include <map>
#include <optional>

#include "benchmarks/core/workspace.hpp"
#include "benchmarks/suite/compute/instructions.hpp"
#include "benchmarks/suite/compute/matrix_operands.hpp"
#include "benchmarks/suite/compute/unit_log.hpp"

namespace scratchmark {

/// Launches one instruction's kernel, on the whole device or on one compute unit, and checks what the units report.
class ArithmeticLoad {
 public:
  /// Keeps a launch within a display's watchdog even at a desktop GPU's rate for FP64.
  static constexpr std::uint64_t max_passes_per_launch = 10'000;

  ArithmeticLoad(Instruction instruction, const DeviceInfo& device, bool zeros);
  /// Takes only one block for each compute unit, so that another kernel can run beside it.
  void leave_room(const DeviceInfo& device) { grid_.blocks = device.compute_units; }

  /// For Description::resolved.
  [[nodiscard]] Fields resolved() const;
  [[nodiscard]] const Instruction& instruction() const { return instruction_; }
  /// Of a pass.
  [[nodiscard]] std::uint64_t operations_per_block() const;
  [[nodiscard]] std::uint64_t operations_per_device() const { return operations_per_block() * grid_.blocks; }

  /// Puts the operands in the workspace's table.
  void prepare(Workspace& workspace);
  /// These queue their work on the main stream. Between two calls of collect, a unit may be named only once.
  void queue(Workspace& workspace, std::uint64_t passes);
  void queue_on_unit(Workspace& workspace, std::uint64_t passes, std::uint64_t unit);
  /// Takes the units' reports, and returns their median operations per clock, or zero if they count no cycles.
  double collect(Workspace& workspace);
  /// Throws WrongData, which names the units, unless every pass was done and right.
  void verify() const;
  /// How many compute units have worked.
  [[nodiscard]] std::size_t units_seen() const { return wrong_threads_.size(); }

 private:
  void launch_kernel(Workspace& workspace, Grid grid, kernels::UnitLog log, std::uint64_t passes) const;

  Instruction instruction_;
  bool zeros_;
  std::optional<MatrixPlan> matrix_;
  Grid grid_;
  /// The table holds the log, a claim for each unit, and the operands.
  Address table_ = 0;
  /// Summed over the blocks.
  std::uint64_t passes_queued_ = 0;
  std::uint64_t passes_done_ = 0;
  /// By the id of every unit that has worked.
  std::map<std::uint64_t, std::uint64_t> wrong_threads_;
};

}  // namespace scratchmark
