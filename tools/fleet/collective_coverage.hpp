#pragma once

#include "tools/fleet/host_verdicts.hpp"

namespace scratchmark {

/// Collectives have files of their own beside a host's ordinary one, and neither kind stands in for the other. Adds an
/// entry for each host that lacks a kind which most have in their latest job, and for ranks that left no result.
void check_coverage(const Nodes& nodes, const CardRuns& cards, EarlierJobs earlier_jobs, Fleet& fleet);

}  // namespace scratchmark
