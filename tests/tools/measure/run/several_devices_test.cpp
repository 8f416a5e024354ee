#include "tests/support/run_fixture.hpp"
#include "tests/support/stand_in_hip.hpp"

// Paths that need several GPUs, on the stand-in for AMD's runtime.
namespace scratchmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SeveralDevices : public InAFolder {
 protected:
  void SetUp() override { SKIP_WITHOUT_HIP("mi300x"); }

  static std::vector<std::string> routes_of(const Json& file) {
    std::vector<std::string> routes;
    for (const Json& result : file["results"].items()) {
      routes.push_back(result["device"].text() + ">" + result["resolved"].member_or("peer", "").text() + " " +
                       result["status"].text());
    }
    return routes;
  }

  const std::string three = "-d hip:0,hip:1,hip:2 --samples 2 --launches 1 ";
  const AmdNode node{{.devices = {"mi300x", "mi300x", "mi300x"}}};
};

TEST_F(SeveralDevices, GetTheMatrixOfPeers) {
  const Json file = results_of(three + "-b transfer --direction peer --engine copy --size 64KiB", node.environment());
  EXPECT_THAT(routes_of(file), ElementsAre("hip:0>hip:1 ok", "hip:0>hip:2 ok", "hip:1>hip:0 ok", "hip:1>hip:2 ok",
                                           "hip:2>hip:0 ok", "hip:2>hip:1 ok"));
  EXPECT_EQ(file["results"][0]["bytes_read"], 65536);
  EXPECT_TRUE(file["findings"][2]["details"]["hip:1"].is_number());
}

TEST_F(SeveralDevices, WithoutADirectPathOnlyTheRuntimeCanCopy) {
  const AmdNode apart{{.devices = {"mi300x", "mi300x"}, .peers = false}};
  const std::string line = "-d hip:1 -b transfer --direction peer --size 64KiB --samples 1 --launches 1";
  const Json file = results_of(line, apart.environment());
  EXPECT_THAT(routes_of(file), ElementsAre("hip:1>hip:0 ok", "hip:1>hip:0 skipped"));
  EXPECT_EQ(file["results"][0]["resolved"]["direct"], false);
  EXPECT_THAT(routes_of(results_of(line, node.environment())), ElementsAre("hip:1>hip:2 ok", "hip:1>hip:2 ok"));
}

TEST_F(SeveralDevices, RunTogetherAndGetATotal) {
  const Json file =
      results_of(three + "--together -b transfer --direction to-host --memory pinned --engine copy --size 1MB",
                 node.environment());
  EXPECT_THAT(routes_of(file), ElementsAre("hip:0> ok", "hip:1> ok", "hip:2> ok"));
  EXPECT_THAT(file["results"][0]["name"].text(), HasSubstr("/together:yes"));
  EXPECT_NEAR(file["findings"][0]["details"]["gbps"].number(), 3 * file["results"][0]["value"].number(), 0.01);
}

TEST_F(SeveralDevices, OneThatCannotBeUsedFailsItsCasesAndTheOthersGoOn) {
  if (can_pose_as("rx5700")) GTEST_SKIP() << "this build has machine code for every pose";
  const AmdNode mixed{{.devices = {"rx5700", "mi300x"}}};
  for (const char* how : {"", "--together"}) {
    EXPECT_EQ(
        run(std::string{"-d hip:0,hip:1 -b launch --test waited --launches 1 -o r.json "} + how, mixed.environment())
            .exit_code,
        3);
    EXPECT_THAT(routes_of(json_in("r.json")), ElementsAre("hip:0> failed", "hip:1> ok"));
  }
}

TEST_F(SeveralDevices, AutoPassesOverOneWithoutMachineCode) {
  if (can_pose_as("rx5700")) GTEST_SKIP() << "this build has machine code for every pose";
  const Outcome outcome = run("--dry-run -b launch", AmdNode{{.devices = {"rx5700", "mi300x"}}}.environment());
  EXPECT_THAT(outcome.out, testing::StartsWith("hip:1 "));
  EXPECT_THAT(outcome.err, HasSubstr("hip:0 is skipped"));
}

TEST_F(SeveralDevices, AreChosenByUuidInAnyLetterCase) {
  const std::vector<Json> devices = Json::parse(run("devices --format json", node.environment()).out).items();
  const auto third = std::ranges::find_if(devices, [](const Json& entry) { return entry["id"] == "hip:2"; });
  ASSERT_NE(third, devices.end());
  std::string uuid = (*third)["uuid"].text();
  std::ranges::transform(uuid, uuid.begin(), [](unsigned char letter) { return std::toupper(letter); });
  EXPECT_THAT(run("--dry-run -b launch -d " + uuid, node.environment()).out, testing::StartsWith("hip:2 "));
}

}  // namespace
}  // namespace scratchmark::test
