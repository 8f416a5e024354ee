#pragma once

#include <optional>
#include <span>
#include <string>

#include "tools/measure/job/process_status.hpp"

namespace scratchmark {

/// One process as another sees it. Time is counted in the observer's own readings, so hosts need no common clock, and
/// an observer whose file system stalls blames nobody.
struct ObservedProcess {
  /// Nothing until it has shown that it is alive.
  std::optional<ProcessStatus> status{};
  std::uint64_t unchanged_readings = 0;
  std::uint64_t readings_with_error = 0;
};

/// How many processes a node should have.
struct NodeTasks {
  std::string node;
  std::uint64_t processes = 0;
};

struct JobView {
  std::span<const ObservedProcess> processes;
  double reading_seconds = 0;
  /// For how long the observer's own ranks have stood still.
  double idle_seconds = 0;
  /// Null until all have met.
  const JobMembers* members = nullptr;
  /// Empty unless the scheduler says.
  std::span<const NodeTasks> layout{};
};

/// For the leader, who sees all processes.
Diagnosis diagnose_job(const JobView& view);

/// For the others, whose view holds only the leader.
Diagnosis follow_leader(const JobView& view);

/// From srun's list of nodes and its tasks per node, such as "n[1-4]" and "8(x3),4". Empty unless they agree with each
/// other and with the number of processes.
std::vector<NodeTasks> slurm_layout(std::string_view nodes, std::string_view tasks, std::uint64_t processes);

}  // namespace scratchmark
