#pragma once

#include <memory>

#include "benchmarks/core/benchmark.hpp"
#include "benchmarks/suite/collective/collective_plan.hpp"

namespace scratchmark {

/// For a target that is a rank. `pairs` takes at most `max_rounds`. Throws Unsupported.
std::unique_ptr<Workload> make_collective_workload(CollectiveTest test, std::uint64_t size, std::uint64_t max_rounds,
                                                   const Target& target);

/// For the self-test, which has one device and needs no library: runs the kernels that write and check a rank's data.
std::unique_ptr<Workload> make_rank_data_workload(CollectiveTest test, std::uint64_t size, const Target& target);

}  // namespace scratchmark
