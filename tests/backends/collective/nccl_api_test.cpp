#include "backends/collective/nccl_api.hpp"

#include <gtest/gtest.h>

#include "backends/collective/nccl_library.hpp"
#include "tests/support/same_abi.hpp"

#if __has_include(<nccl.h>) && __has_include(<cuda_runtime.h>)
#include <nccl.h>
#endif

namespace scratchmark::nccl {
namespace {

TEST(NcclApi, AgreesWithNvidiasHeader) {
#ifdef NCCL_VERSION_CODE
#define SCRATCHMARK_COMPARE(name, ...) EXPECT_TRUE((test::same_abi<__VA_ARGS__, decltype(::name)>)) << #name;
  SCRATCHMARK_NCCL_CALLS(SCRATCHMARK_COMPARE)
  SCRATCHMARK_COMPARE(ncclGetLastError, GetLastError)
#undef SCRATCHMARK_COMPARE
  EXPECT_EQ(static_cast<int>(Error::success), ncclSuccess);
  EXPECT_EQ(static_cast<int>(DataType::float32), ncclFloat32);
  EXPECT_EQ(static_cast<int>(DataType::float64), ncclFloat64);
  EXPECT_EQ(static_cast<int>(Reduction::sum), ncclSum);
  EXPECT_EQ(static_cast<int>(Reduction::max), ncclMax);
  EXPECT_EQ(alignof(UniqueId), alignof(ncclUniqueId));
  EXPECT_EQ(version_text(NCCL_VERSION(2, 7, 8)), "2.7.8");
  EXPECT_EQ(version_text(NCCL_VERSION(2, 28, 9)), "2.28.9");
#else
  GTEST_SKIP() << "nccl.h is not installed";
#endif
}

}  // namespace
}  // namespace scratchmark::nccl
