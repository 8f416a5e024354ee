#include "benchmarks/suite/collective/collective_plan.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>
#include <set>

#include "benchmarks/core/roster.hpp"
#include "benchmarks/core/workload.hpp"

namespace scratchmark::test {
namespace {

TEST(RankValues, AddUpExactlyInAnyOrderForAnyNumberOfRanks) {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): the same orders in every run
  for (const std::uint32_t ranks : {2U, 3U, 8U, 1000U, 1024U, max_ranks}) {
    const kernels::RankValues values = plan_collective(CollectiveTest::all_reduce, 4, 0, ranks).values(7);
    for (std::uint64_t element = 0; element < 200'000 / ranks; ++element) {
      std::vector<float> terms(ranks);
      for (std::uint32_t rank = 0; rank < ranks; ++rank)
        terms[rank] = std::bit_cast<float>(values.sum(element, rank, 1));
      std::ranges::shuffle(terms, random);
      // A rank that was left out would otherwise go unnoticed.
      ASSERT_EQ(std::ranges::count(terms, 0.0F), 0);
      ASSERT_EQ(std::bit_cast<std::uint32_t>(std::accumulate(terms.begin(), terms.end(), 0.0F)),
                values.sum(element, 0, ranks))
          << ranks << " ranks, element " << element;
    }
  }
}

TEST(RankValues, DifferByRankElementAndSeedInEveryBit) {
  const CollectivePlan plan = plan_collective(CollectiveTest::pairs, 4, 0, 1024);
  std::set<std::uint32_t> seen;
  std::uint32_t ever_set = 0;
  std::uint32_t ever_clear = 0;
  for (std::uint64_t index = 0; index < 256; ++index) {
    const std::uint64_t element = (index / 8) + ((index & 4U) << 30U);
    const std::uint32_t bits = plan.values(index & 1U).sum(element, (index >> 1U) & 1U, 1);
    seen.insert(bits);
    ever_set |= bits;
    ever_clear |= ~bits;
  }
  EXPECT_EQ(seen.size(), 256U);
  EXPECT_EQ(ever_set & ever_clear, 0xFFFF'FFFF);
}

TEST(CollectivePlan, CountsBytesAndBusBandwidthAsNcclTestsDoes) {
  const auto figures = [](CollectiveTest test) {
    const CollectivePlan plan = plan_collective(test, 1001, 2, 5);
    return std::tuple{bytes_of(plan.input()), bytes_of(plan.output()), plan.bytes(), plan.bus_factor()};
  };
  using testing::FieldsAre;
  EXPECT_THAT(figures(CollectiveTest::all_reduce), FieldsAre(1000, 1000, 1000, 1.6));
  EXPECT_THAT(figures(CollectiveTest::all_gather), FieldsAre(192, 960, 960, 0.8));
  EXPECT_THAT(figures(CollectiveTest::reduce_scatter), FieldsAre(960, 192, 960, 0.8));
  EXPECT_THAT(figures(CollectiveTest::all_to_all), FieldsAre(960, 960, 960, 0.8));
  EXPECT_THAT(figures(CollectiveTest::pairs), FieldsAre(1000, 1000, 1000, 1));
  EXPECT_THROW(plan_collective(CollectiveTest::all_gather, 79, 0, 5), Unsupported);
  EXPECT_EQ(plan_collective(CollectiveTest::all_gather, 64 * GiB, 0, 2).bytes(), 64 * GiB);
}

}  // namespace
}  // namespace scratchmark::test
