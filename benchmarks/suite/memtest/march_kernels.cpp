#include "backends/family/family.hpp"
#include "benchmarks/suite/memtest/march.hpp"

// clang-format off
#define SCRATCHMARK_KERNELS(X)                                                       \
  X(march_fill, MarchArgs, 0, "load=0 store=2 bytes=16", march_fill)                 \
  X(march_check, MarchArgs, 0, "load=2 in_flight=2", march_check)                    \
  X(march_invert, MarchArgs, 0, "load=2 in_flight=2 store=2 barrier=2", march_invert) \
  X(march_evict, MarchArgs, 0, "load=2 store=0 bytes=16", march_evict)
// clang-format on

SCRATCHMARK_KERNEL_FAMILY(march, kernels::march_threads, "all", SCRATCHMARK_KERNELS)
