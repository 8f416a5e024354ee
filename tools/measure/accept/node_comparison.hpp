#pragma once

#include <span>

#include "tools/measure/accept/acceptance.hpp"

// Holds a node's devices against each other.
namespace scratchmark::accept {

/// Gives each burn a floor from those of the other cards of its model.
void compare_burns(Acceptance& acceptance);

/// Judges the pairs of these ranks as `fleet` does, and fails the collectives of the GPUs that it names.
void blame_slow_pairs(Acceptance& acceptance, std::span<const std::size_t> devices, const Catalogue& catalogue,
                      const Waivers& waivers);

}  // namespace scratchmark::accept
