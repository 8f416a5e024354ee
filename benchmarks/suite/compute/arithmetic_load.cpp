#include "benchmarks/suite/compute/arithmetic_load.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/core/workload.hpp"
#include "benchmarks/suite/compute/matrix.hpp"
#include "benchmarks/suite/compute/vector_operands.hpp"
#include "benchmarks/suite/compute/vector_simd.hpp"
#include "common/text.hpp"

namespace scratchmark {
namespace {

using kernels::UnitEntry;

constexpr std::uint64_t log_bytes = kernels::max_compute_unit_ids * sizeof(UnitEntry);
constexpr std::uint64_t claims_bytes = kernels::max_compute_unit_ids * sizeof(std::uint64_t);

Grid grid_for(const Instruction& instruction, const DeviceInfo& device) {
  if (device.is_host()) return {device.compute_units, kernels::host_vector_threads};
  // NVIDIA's GPUs deal one block to each unit. AMD's deal to shader engines, which differ in their number of units, so
  // only a launch that fills every unit is even.
  return {device.compute_units * (device.backend == "hip" ? 2 : 1), instruction.kernel.family->max_threads};
}

void append(std::vector<std::byte>& table, std::span<const std::byte> bytes) {
  table.insert(table.end(), bytes.begin(), bytes.end());
}

/// Made once, since it is uploaded between any two samples, while the device idles.
const std::vector<std::byte>& blank_log_and_claims() {
  static const std::vector<std::byte> blank = [] {
    const std::vector<UnitEntry> entries(kernels::max_compute_unit_ids);
    std::vector<std::byte> table(log_bytes + claims_bytes);
    std::ranges::copy(std::as_bytes(std::span{entries}), table.begin());
    return table;
  }();
  return blank;
}

}  // namespace

ArithmeticLoad::ArithmeticLoad(Instruction instruction, const DeviceInfo& device, bool zeros)
    : instruction_{std::move(instruction)}, zeros_{zeros}, grid_{grid_for(instruction_, device)} {
  if (instruction_.arithmetic.engine == Engine::matrix) matrix_ = plan_matrix(instruction_, device, zeros);
}

Fields ArithmeticLoad::resolved() const { return {{"instruction", instruction_.name}, {"threads", grid_.threads}}; }

std::uint64_t ArithmeticLoad::operations_per_block() const { return 2 * instruction_.multiply_adds() * grid_.threads; }

void ArithmeticLoad::prepare(Workspace& workspace) {
  std::vector<std::byte> table = blank_log_and_claims();
  if (matrix_) {
    const std::size_t bytes =
        (std::size_t{grid_.threads} * kernels::operand_bytes_per_thread) + kernels::shared_operand_bytes;
    append(table, matrix_operands(*matrix_, bytes, workspace.seed()));
  } else {
    const std::vector<kernels::ThreadOperands> operands =
        zeros_ ? std::vector<kernels::ThreadOperands>(grid_.threads)
               : vector_operands(instruction_.arithmetic.precision, grid_.threads, workspace.seed());
    append(table, std::as_bytes(std::span{operands}));
  }
  table_ = workspace.put_table(table);
}

void ArithmeticLoad::launch_kernel(Workspace& workspace, Grid grid, kernels::UnitLog log, std::uint64_t passes) const {
  const Address operands = table_ + log_bytes + claims_bytes;
  const auto start = [&](const auto& args) {
    launch(workspace.device(), main_stream, instruction_.kernel, grid, args);
  };
  if (matrix_) {
    start(kernels::MatrixArgs{log, operands, static_cast<std::uint32_t>(passes), matrix_->passes_per_round,
                              matrix_->start, matrix_->gain});
  } else {
    start(kernels::VectorArgs{log, operands, passes});
  }
}

void ArithmeticLoad::queue(Workspace& workspace, std::uint64_t passes) {
  for (std::uint64_t done = 0; done < passes; done += max_passes_per_launch)
    launch_kernel(workspace, grid_, {table_, 0, 0}, std::min(passes - done, max_passes_per_launch));
  passes_queued_ += passes * grid_.blocks;
}

void ArithmeticLoad::queue_on_unit(Workspace& workspace, std::uint64_t passes, std::uint64_t unit) {
  // No GPU's compute unit holds more threads, so the wanted one gets a block.
  constexpr std::uint32_t max_resident_threads = 2048;
  const DeviceInfo& device = workspace.device().info();
  const Grid everywhere{device.compute_units * (device.is_host() ? 1 : max_resident_threads / grid_.threads),
                        grid_.threads};
  launch_kernel(workspace, everywhere, {table_, table_ + log_bytes + (unit * sizeof(std::uint64_t)), unit}, passes);
  passes_queued_ += passes;
}

double ArithmeticLoad::collect(Workspace& workspace) {
  std::vector<UnitEntry> entries(kernels::max_compute_unit_ids);
  download(workspace.device(), std::as_writable_bytes(std::span{entries}), table_);
  upload(workspace.device(), table_, blank_log_and_claims());
  const auto operations = static_cast<double>(operations_per_block());
  std::vector<double> per_clock;
  for (std::uint64_t id = 0; id < entries.size(); ++id) {
    const UnitEntry& entry = entries[id];
    if (entry.passes == 0 && entry.wrong_threads == 0) continue;
    passes_done_ += entry.passes;
    wrong_threads_[id] += entry.wrong_threads;
    const std::uint64_t last_cycle = ~entry.inverted_last_cycle;
    if (last_cycle <= entry.first_cycle) continue;
    per_clock.push_back(operations * static_cast<double>(entry.passes) /
                        static_cast<double>(last_cycle - entry.first_cycle));
  }
  return per_clock.empty() ? 0 : median(per_clock);
}

void ArithmeticLoad::verify() const {
  constexpr std::size_t max_named = 8;
  std::vector<std::string> ids;
  std::uint64_t answers = 0;
  for (const auto& [id, wrong] : wrong_threads_) {
    if (wrong != 0) ids.push_back(std::to_string(id));
    answers += wrong;
  }
  if (const std::size_t units = ids.size(); units != 0) {
    ids.resize(std::min(units, max_named));
    throw WrongData(fmt::format("wrong arithmetic on compute unit{} {}{}: {} from {}", units == 1 ? "" : "s",
                                join(ids, ", "),
                                units > max_named ? fmt::format(" and {} more", units - max_named) : "",
                                counted(answers, "wrong answer"), instruction_.name));
  }
  require_work(passes_done_, passes_queued_, "passes of a block");
}

}  // namespace scratchmark
