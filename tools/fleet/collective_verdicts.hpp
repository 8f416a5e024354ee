#pragma once

#include "tools/fleet/fleet.hpp"

// A collective's figure and its failure belong to the job. Held against each rank, they would blame healthy partners.
namespace scratchmark {

/// Takes the runs that hold nothing but collectives. Each device's own faults go into its entry, which is made if it
/// has none, and each kind of failure becomes one entry.
void judge_ranks(const CardRuns& cards, Fleet& fleet);

/// Compares the latest jobs that ran a collective on as many ranks, hosts and GPUs of one model, such as one job on
/// each node. Call it after judge_links(), since a host with a slow link needs no second entry.
void compare_jobs(const CardRuns& cards, Fleet& fleet);

}  // namespace scratchmark
