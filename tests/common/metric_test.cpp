#include "common/metric.hpp"

#include <gmock/gmock.h>

#include "common/figures.hpp"

namespace scratchmark {
namespace {

TEST(Metric, ScalesToBaseUnitsWithOneRounding) {
  EXPECT_EQ(metric::bandwidth.in_base_units(3215.5), 3.2155e12);
  EXPECT_EQ(metric::nanoseconds.in_base_units(345), 3.45e-7);
  EXPECT_EQ(metric::microseconds.in_base_units(2.5, -9), 2500);
}

TEST(Metric, AUnitAloneGivesTheDirection) {
  EXPECT_EQ(metric_of_unit("gb/S"), metric::bandwidth);
  EXPECT_EQ(metric_of_unit("tflop/s"), metric::teraflops);
  EXPECT_EQ(metric_of_unit("tokens/s"), (Metric{"tokens/s", Better::higher}));
  EXPECT_EQ(metric_of_unit("cycles"), (Metric{"cycles", Better::lower}));
}

TEST(Metric, APeakLimitsATimeFromBelow) {
  const auto derived = [](double nanoseconds) {
    Result result{.name = "",
                  .benchmark = "",
                  .device = "",
                  .metric = metric::nanoseconds,
                  .peak = 100,
                  .samples = {nanoseconds}};
    derive_figures(result);
    return result;
  };
  EXPECT_EQ(derived(400).percent_of_peak, 25);
  EXPECT_FALSE(derived(400).has_flag(flag::above_peak));
  EXPECT_TRUE(derived(50).has_flag(flag::above_peak));
}

TEST(AbovePeak, AllowsOnChipFiguresALittleMoreThanTheRatedClockGives) {
  const auto is_flagged = [](Measures measures, double value) {
    Result result{
        .name = "", .benchmark = "", .device = "", .traits = Traits{measures}, .peak = 1000, .samples = {value}};
    result.metric = metric::bandwidth;
    derive_figures(result);
    return result.has_flag(flag::above_peak);
  };
  EXPECT_FALSE(is_flagged(Measures::arithmetic, 1008));
  EXPECT_TRUE(is_flagged(Measures::arithmetic, 1040));
  EXPECT_TRUE(is_flagged(Measures::memory_bandwidth, 1008));
}

}  // namespace
}  // namespace scratchmark
