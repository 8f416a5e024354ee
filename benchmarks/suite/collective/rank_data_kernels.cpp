#include "backends/family/family.hpp"
#include "benchmarks/suite/collective/rank_data.hpp"

#define SCRATCHMARK_KERNELS(X)                                                 \
  X(fill_rank_data, RankDataArgs, 0, "load=0 store=1 bytes=4", fill_rank_data) \
  X(check_rank_data, RankDataArgs, 0, "load=1 store=0 atomic=1 bytes=4", check_rank_data)

SCRATCHMARK_KERNEL_FAMILY(rank_data, 256, "all", SCRATCHMARK_KERNELS)
