#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace scratchmark {

/// The rank of this process under srun, mpirun or the like.
struct Rank {
  std::uint64_t in_job = 0;
  /// The local rank, which not every launcher provides.
  std::optional<std::uint64_t> on_host{};
};

/// Reads the environment. Returns nullopt without a launcher.
std::optional<Rank> launcher_rank();

/// Names the job where the launcher does not.
inline constexpr const char* job_variable = "SCRATCHMARK_JOB";

/// The processes that one srun or mpirun has started.
struct LauncherJob {
  std::uint64_t rank = 0;
  std::uint64_t size = 1;
  /// The same in all of them, and different in any job that runs at the same time. It may hold a secret of the
  /// launcher.
  std::string key;
};

/// Reads the environment. Throws UsageError, which names the variable that is missing or wrong.
LauncherJob launcher_job(std::uint64_t max_processes);

}  // namespace scratchmark
