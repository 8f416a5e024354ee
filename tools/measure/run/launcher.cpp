#include "tools/measure/run/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/units.hpp"

namespace scratchmark {
namespace {

struct RankVariables {
  const char* in_job;
  const char* on_host;
  const char* size;
  /// Those that are set identify one launch. An outer launcher's would differ between ranks, or not between launches.
  std::array<const char*, 3> job;
};

/// The schedulers come last, since every rank of an mpirun inside a batch script inherits the script's rank 0.
/// Slurm's variables are under "OUTPUT ENVIRONMENT VARIABLES" in srun(1).
constexpr auto launchers = std::to_array<RankVariables>({
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_SIZE", {"MPIRUN_ID"}},
    {"PALS_RANKID", "PALS_LOCAL_RANKID", "PMI_SIZE", {"PALS_APID"}},
    {"PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE", {"PMI_JOBID", "FLUX_JOB_ID"}},
    {"PMIX_RANK", nullptr, "SLURM_STEP_NUM_TASKS", {"PMIX_NAMESPACE"}},
    {"FLUX_TASK_RANK", "FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_STEP_NUM_TASKS", {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID"}},
});

std::optional<std::uint64_t> rank_in(const char* variable) {
  const auto rank = variable == nullptr ? std::nullopt : to_number(environment_variable(variable).value_or(""));
  return rank && *rank >= 0 && *rank < 1e9 ? std::optional{static_cast<std::uint64_t>(*rank)} : std::nullopt;
}

}  // namespace

std::optional<Rank> launcher_rank() {
  std::optional<Rank> rank;
  for (const RankVariables& launcher : launchers) {
    const auto on_host = rank_in(launcher.on_host);
    const auto in_job = rank_in(launcher.in_job) ? rank_in(launcher.in_job) : on_host;
    if (!rank && in_job) rank = Rank{*in_job};
    // srun sets PMI_RANK as well as its own variables. A launcher that reports a different rank is an outer one.
    if (rank && !rank->on_host && in_job == rank->in_job) rank->on_host = on_host;
  }
  return rank;
}

LauncherJob launcher_job(std::uint64_t max_processes) {
  const auto* const launcher =
      std::ranges::find_if(launchers, [](const RankVariables& one) { return rank_in(one.in_job).has_value(); });
  if (launcher == launchers.end())
    throw UsageError("--rendezvous needs a launcher that numbers the ranks, such as srun or mpirun");
  LauncherJob job{rank_in(launcher->in_job).value_or(0), rank_in(launcher->size).value_or(0), ""};
  if (job.rank >= job.size || job.size > max_processes) {
    throw UsageError(fmt::format("--rendezvous needs the number of ranks in {}, from {} to {}, since {} is {}",
                                 launcher->size, job.rank + 1, max_processes, launcher->in_job, job.rank));
  }
  const auto add_to_key = [&](const char* variable) {
    const std::string value = variable == nullptr ? "" : environment_variable(variable).value_or("");
    if (!value.empty()) job.key += fmt::format("{}={}\n", variable, value);
  };
  add_to_key(job_variable);
  std::ranges::for_each(launcher->job, add_to_key);
  if (job.key.empty()) {
    throw UsageError(
        fmt::format("this launcher does not name its job, so --rendezvous could mix it up with another: "
                    "set {} to a name of its own, the same in all ranks",
                    job_variable));
  }
  return job;
}

}  // namespace scratchmark
