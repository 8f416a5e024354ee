#include "backends/family/family.hpp"
#include "benchmarks/suite/burn/churn.hpp"

#define SCRATCHMARK_KERNELS(X) \
  X(churn, ChurnArgs, 0, "load=2 store=2 bytes=16 shared_store=2 shared_load=2", churn<Precision::fp32>)

SCRATCHMARK_KERNEL_FAMILY(churn, kernels::churn_threads, "all", SCRATCHMARK_KERNELS)
