#include <gmock/gmock.h>

#include <set>

#include "tests/support/json.hpp"
#include "tests/support/stand_in_hip.hpp"

// Transfers between stand-ins for AMD GPUs, whose clock is simulated.
namespace scratchmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PeerTransfer : public testing::Test {
 protected:
  /// Keeps the results.
  Outcome run(stand_in::Settings settings, const std::string& options) {
    settings.devices = {"mi300x", "mi300x", "mi300x", "mi300x"};
    settings.compute_units = 3;
    Outcome outcome = run_scratchmark(words("-b transfer -o out.json --samples 1 --launches 1 --size 20016 " + options),
                                      folder, AmdNode{settings}.environment());
    results = Json::parse(folder.read("out.json"))["results"].items();
    return outcome;
  }

  std::set<std::string> directions_on(const std::string& devices) {
    EXPECT_EQ(run({}, "--device " + devices).exit_code, 0);
    std::set<std::string> directions;
    for (const Json& result : results) directions.insert(result["axes"]["direction"].text());
    return directions;
  }

  TemporaryFolder folder;
  std::vector<Json> results;
};

TEST_F(PeerTransfer, CopiesToAllPeersAtOnceAndCountsEveryByte) {
  SKIP_WITHOUT_HIP("mi300x");
  ASSERT_EQ(run({}, "--device hip:1 --direction all-peers --gpus all,3").exit_code, 0);
  ASSERT_EQ(results.size(), 4U);
  for (const Json& result : results) {
    const int peers = result["axes"]["gpus"] == "all" ? 3 : 2;
    EXPECT_EQ(result["verified"], true);
    EXPECT_EQ(result["resolved"]["peers"], peers);
    EXPECT_EQ(result["bytes_read"], peers * 20016);
  }
}

TEST_F(PeerTransfer, WalksAPeersMemory) {
  SKIP_WITHOUT_HIP("mi300x");
  ASSERT_EQ(run({}, "--device hip:1 --direction peer-latency --peer 0,1,3").exit_code, 0);
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[1]["name"], "transfer/direction:peer-latency/peer:3/engine:kernel/size:20016");
  EXPECT_EQ(results[1]["unit"], "ns");
  EXPECT_EQ(results[1]["verified"], true);
}

TEST_F(PeerTransfer, FailsWhenTheKernelDoesNothing) {
  SKIP_WITHOUT_HIP("mi300x");
  EXPECT_EQ(run({.dropped_kernel = "chase"}, "--device hip:0 --direction peer-latency").exit_code, 1);
  EXPECT_EQ(run({.dropped_kernel = "copy"}, "--device hip:0 --direction all-peers --engine kernel").exit_code, 1);
}

TEST_F(PeerTransfer, WithoutADirectPathOnlyTheCopyEngineRuns) {
  SKIP_WITHOUT_HIP("mi300x");
  ASSERT_EQ(run({.peers = false}, "--device hip:0 --direction all-peers,peer-latency").exit_code, 0);
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(results[0]["resolved"]["direct"], false);
  for (const std::size_t index : {1U, 2U})
    EXPECT_THAT(results[index]["reason"].text(), HasSubstr("cannot reach hip:1"));
}

TEST_F(PeerTransfer, DefaultsTouchOnlyTheChosenGpus) {
  SKIP_WITHOUT_HIP("mi300x");
  EXPECT_THAT(directions_on("hip:0"), ElementsAre("both", "local", "to-device", "to-host"));
  EXPECT_THAT(directions_on("hip:0,hip:1,hip:3"),
              ElementsAre("both", "local", "peer", "peer-latency", "to-device", "to-host"));
  EXPECT_THAT(directions_on("hip:0,hip:1,hip:2"), testing::Contains("all-peers"));
  for (const Json& result : results) {
    if (result["axes"]["direction"].text() == "all-peers") {
      EXPECT_EQ(result["resolved"]["peers"], 2);
    }
  }
}

}  // namespace
}  // namespace scratchmark::test
