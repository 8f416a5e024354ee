#include "common/figures.hpp"

#include <gtest/gtest.h>

namespace scratchmark {
namespace {

TEST(PooledRepetitions, OfPairsHaveTheMedianOfEachLinkAndFiguresThatAgree) {
  const auto repetition = [](double first, double second) {
    Result result{.name = "", .benchmark = "", .device = ""};
    const double gbps = (first + second) / 2;
    result.samples = {gbps};
    result.links = {{.rank = 1, .value = first}, {.rank = 2, .value = second}};
    result.secondary_metrics = {{"time_us", 100 / gbps}, {"algbw_gbps", gbps}, {"busbw_gbps", gbps}};
    return result;
  };
  const Result pooled = pool_repetitions({repetition(1, 9), repetition(30, 10), repetition(31, 50)});
  EXPECT_EQ(pooled.links[0].value, 30);
  EXPECT_EQ(pooled.links[1].value, 10);
  EXPECT_EQ(pooled.value, 20);
  EXPECT_EQ(pooled.secondary_metrics, (Fields{{"time_us", 5.0}, {"algbw_gbps", 20.0}, {"busbw_gbps", 20.0}}));
}

}  // namespace
}  // namespace scratchmark
