#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/runner/rank_supervisor.hpp"

// What the processes of a job tell each other, and how it is written.
namespace scratchmark {

/// Each process rewrites its status several times a second. Process 0 leads: it reads all, and the others read its.
struct ProcessStatus {
  /// Random, and new in every run.
  std::string token{};
  /// Rises with every writing.
  std::uint64_t beat = 0;
  /// The token of the leader that it has seen alive, which proves that this is no file of an earlier run.
  std::string leader{};
  std::string host{};
  /// The scheduler's name for the host.
  std::string node{};
  /// Empty until it is ready to meet.
  std::vector<std::string> devices{};
  /// These two must be the same in all processes.
  std::string library{};
  std::string work{};
  /// As in GroupProgress.
  std::vector<std::uint64_t> steps{};
  std::string error{};
  /// Why it has stopped before the end.
  std::string stopped{};
  Diagnosis diagnosis{};
};

std::vector<std::string> to_lines(const ProcessStatus& status);
/// Nothing if the lines are not a status.
std::optional<ProcessStatus> status_from(const std::vector<std::string>& lines);

/// What the leader publishes once all have come.
struct JobMembers {
  nccl::UniqueId id{};
  /// With their token, host and devices only.
  std::vector<ProcessStatus> processes{};

  [[nodiscard]] Roster roster_for(std::size_t process) const;
};

std::vector<std::string> to_lines(const JobMembers& members);
std::optional<JobMembers> members_from(const std::vector<std::string>& lines);

}  // namespace scratchmark
