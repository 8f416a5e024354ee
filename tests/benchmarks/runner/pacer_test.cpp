#include "benchmarks/runner/pacer.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "tests/support/rig.hpp"

namespace scratchmark::test {
namespace {

using namespace std::chrono_literals;

constexpr double rated_mhz = 1980;

Reading at(double mhz, std::vector<std::string> reasons) {
  return {.core_clock_mhz = mhz, .throttle_reasons = std::move(reasons)};
}

TEST(Slowdown, NeedsAReasonAndForPowerALowerClock) {
  EXPECT_EQ(slowdown_in(at(345, {}), rated_mhz), Slowdown::none);
  EXPECT_EQ(slowdown_in(at(1965, {"power"}), rated_mhz), Slowdown::none);
  EXPECT_EQ(slowdown_in(at(1395, {"power"}), rated_mhz), Slowdown::power_limit);
  EXPECT_EQ(slowdown_in(at(1965, {"power"}), 0), Slowdown::power_limit);
  EXPECT_EQ(slowdown_in(at(345, {"power"}), rated_mhz), Slowdown::fault);
  for (const char* reason : {"thermal", "power-brake", "hardware-slowdown"}) {
    EXPECT_EQ(slowdown_in(at(1980, {"power", reason}), rated_mhz), Slowdown::fault) << reason;
  }
}

TEST(Slowdown, AffectsAFigureUnlessSamplesFromBeforeItAgree) {
  const Instant start{};
  const Round round{
      .values = {}, .seconds = {1, 1, 2}, .part_medians = {}, .ends = {start + 1s, start + 2s, start + 3s}};
  EXPECT_FALSE(is_affected(2, {}, round));
  EXPECT_FALSE(is_affected(1.004, {Slowdown::power_limit, start + 3s}, round));
  EXPECT_TRUE(is_affected(1.006, {Slowdown::power_limit, start + 3s}, round));
  // The driver tells late, so the first sample may have been slow already.
  EXPECT_TRUE(is_affected(1, {Slowdown::power_limit, start + 1100ms}, round));
  EXPECT_TRUE(is_affected(1, {Slowdown::fault, start + 9s}, round));
}

/// A card that slows down in its first rounds of samples, and recovers a few readings after each.
class Card final : public Workload {
 public:
  Card(int slow_rounds, Reading when_slow, double watts = 100)
      : slow_rounds_{slow_rounds},
        when_slow_{std::move(when_slow)},
        watts_{watts},
        monitor_{std::make_unique<Sensors>(*this), rated_mhz} {}

  PacedRound measure(Rendezvous& rendezvous) {
    Sampler sampler{*this, workspace_, brief_rules, rendezvous};
    sampler.on_idle([this] { pacer.pause(); });
    const LoadMonitor::Watch watch = monitor_.watch();
    PacedRound paced = pacer.take_round(sampler, rendezvous);
    telemetry = watch.telemetry();
    return paced;
  }
  PacedRound measure() {
    Rendezvous alone;
    return measure(alone);
  }

  [[nodiscard]] Description describe() const override { return {}; }
  [[nodiscard]] SamplingHints sampling_hints() const override { return hints; }
  void prepare(Workspace& /*workspace*/) override {}
  void poison(Workspace& /*workspace*/) override {
    began_slow = began_slow || monitor_.slowdown() != Slowdown::none;
    slow_ = slow_rounds_-- > 0;
    while (slow_ && monitor_.latest().core_clock_mhz == rated_mhz) std::this_thread::yield();
  }
  Sample run(Workspace& /*workspace*/, std::uint64_t /*passes*/) override {
    return slow_ ? Sample{50, 2} : Sample{100, 1};
  }
  void verify(Workspace& /*workspace*/) override {
    ++verified_rounds;
    if (slow_) slow_readings_ = 3;
    slow_ = false;
  }

  SamplingHints hints;
  int verified_rounds = 0;
  bool began_slow = false;
  Fields telemetry;

 private:
  class Sensors final : public Telemetry {
   public:
    explicit Sensors(Card& card) : card_{card} {}
    Fields settings() override { return {{"power_limit_watts", 700.0}}; }
    Reading read() override {
      Reading reading = card_.slow_ || card_.slow_readings_-- > 0 ? card_.when_slow_ : at(rated_mhz, {});
      reading.power_watts = card_.watts_;
      return reading;
    }

   private:
    Card& card_;
  };

  int slow_rounds_;
  Reading when_slow_;
  double watts_;
  std::atomic<bool> slow_ = false;
  std::atomic<int> slow_readings_ = 0;
  Rig rig_;
  std::unique_ptr<Device> device_ = rig_.open(rig_.info());
  Workspace workspace_{*device_};
  LoadMonitor monitor_;

 public:
  Pacer pacer{monitor_};
};

TEST(Pacer, RestsOnlyNearThePowerLimit) {
  Card cool{0, {}, 400};
  Card hot{0, {}, 690};
  EXPECT_FALSE(cool.measure().throttled);
  EXPECT_FALSE(hot.measure().throttled);
  EXPECT_EQ(cool.pacer.rested_seconds(), 0);
  EXPECT_GT(hot.pacer.rested_seconds(), 0);
}

TEST(Pacer, NeverRepeatsALongTest) {
  Card card{1, at(1395, {"power"})};
  card.hints.is_test = true;
  EXPECT_TRUE(card.measure().throttled);
  EXPECT_EQ(card.verified_rounds, 1);
}

TEST(Pacer, TakesADisturbedRoundAgainOnceTheCardHasRecovered) {
  Card card{1, at(1395, {"power"})};
  const PacedRound paced = card.measure();
  EXPECT_THAT(paced.round.values, testing::Each(100));
  EXPECT_FALSE(paced.throttled);
  EXPECT_EQ(paced.retakes, 1U);
  EXPECT_EQ(card.verified_rounds, 2);
  EXPECT_FALSE(card.began_slow);
  EXPECT_EQ(card.telemetry.get("throttle_reasons"), Value{"power"});
  EXPECT_EQ(card.telemetry.get("throttled_clock_mhz"), Value{1395.0});
}

TEST(Pacer, GivesUpAndFlagsWhereNoRestHelps) {
  Card card{100, at(1395, {"power"})};
  const PacedRound paced = card.measure();
  EXPECT_THAT(paced.round.values, testing::Each(50));
  EXPECT_TRUE(paced.throttled);
  EXPECT_EQ(paced.retakes, 2U);
}

TEST(Pacer, AHarmlessReasonIsOnlyRecorded) {
  Card card{1, at(1965, {"power"})};
  const PacedRound paced = card.measure();
  EXPECT_FALSE(paced.throttled);
  EXPECT_EQ(paced.retakes, 0U);
  EXPECT_EQ(card.telemetry.get("throttle_reasons"), Value{"power"});
}

TEST(Pacer, DoesNotRestAFaultAway) {
  for (const Reading& fault : {at(1395, {"thermal"}), at(345, {"power"})}) {
    Card card{1, fault};
    const PacedRound paced = card.measure();
    EXPECT_THAT(paced.round.values, testing::Each(50));
    EXPECT_TRUE(paced.throttled);
  }
}

TEST(Pacer, DevicesThatRunTogetherRetakeTogether) {
  Card disturbed{1, at(1395, {"power"})};
  Card steady{0, {}};
  Rendezvous both{2};
  auto other = std::async(std::launch::async, [&] { return disturbed.measure(both); });
  EXPECT_EQ(steady.measure(both).retakes, 1U);
  EXPECT_FALSE(other.get().throttled);
}

}  // namespace
}  // namespace scratchmark::test
