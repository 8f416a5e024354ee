#include "common/units.hpp"
#include "tests/support/made_up_runs.hpp"

namespace scratchmark::test {
namespace {

class Placement : public StoredResults {
 protected:
  /// The verdict on an H200 whose latency in this case has grown by the factor since its one earlier run.
  [[nodiscard]] int exit_code_of_growth(const Fields& axes, std::uint64_t footprint, double factor) const {
    ResultFile file = made_up_run();
    file.devices.front().properties.set("last_level_cache_bytes", 60 * MiB);
    file.results = {made_up_result("latency", axes, 1000, metric::nanoseconds)};
    file.results.front().resolved.set("footprint", footprint);
    save("before.json", file);
    save("after.json", scaled(file, "latency", factor));
    return run("compare before.json after.json").exit_code;
  }
};

// Two runs on one healthy H200 gave 1253 and 1439 ns.
TEST_F(Placement, OneRunCannotConvictLatencyUnderLoadOrAtTheEdgeOfTheCache) {
  EXPECT_EQ(exit_code_of_growth({{"test", "loaded"}, {"load", 100}}, GiB, 1.15), 3);
  EXPECT_EQ(exit_code_of_growth({{"test", "loaded"}, {"load", 100}}, GiB, 1.5), 1);
  EXPECT_EQ(exit_code_of_growth({{"test", "idle"}, {"size", 32 * MiB}}, 32 * MiB, 1.15), 3);
  EXPECT_EQ(exit_code_of_growth({{"test", "idle"}, {"size", 512 * MiB}}, 512 * MiB, 1.15), 1);
}

}  // namespace
}  // namespace scratchmark::test
