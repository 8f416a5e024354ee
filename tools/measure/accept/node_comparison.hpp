#pragma once

#include "tools/measure/accept/acceptance.hpp"

// Holds a node's devices against each other.
namespace scratchmark::accept {

/// Gives each of the stage's probes a floor from the other cards of its model.
void add_floors_from_neighbours(Acceptance& acceptance, Stage stage, const Waivers& waivers);

/// Judges the stage's pairs of GPUs as `fleet` judges those of a collective, and fails the GPUs that it names.
void blame_slow_pairs(Acceptance& acceptance, Stage stage, const Catalogue& catalogue, const Waivers& waivers);

}  // namespace scratchmark::accept
