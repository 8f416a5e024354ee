#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "benchmarks/core/roster.hpp"

namespace scratchmark {

/// The peer of `rank` in each round of a tournament in which every two ranks meet once: n - 1 rounds for an even number
/// of ranks, and for an odd number n rounds, in one of which each rank rests.
///
/// If all hosts have the same even number of ranks, a round's pairs are all within hosts or all between them, so that
/// all pairs of a kind share the network alike. The two kinds alternate at the start, and partners change hosts from
/// round to round, so the first rounds are a fair sample.
std::vector<std::optional<std::uint32_t>> pair_schedule(std::span<const RankPlace> ranks, std::uint32_t rank);

}  // namespace scratchmark
