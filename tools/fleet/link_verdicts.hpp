#pragma once

#include "tools/fleet/fleet.hpp"

namespace scratchmark {

/// Judges the pairs in these runs, and adds a matrix for each size and an entry for each suspect. The fleet must
/// already have an entry for each device, which a verdict on that GPU replaces unless it has a problem of its own.
void judge_links(const CardRuns& cards, Fleet& fleet);

}  // namespace scratchmark
