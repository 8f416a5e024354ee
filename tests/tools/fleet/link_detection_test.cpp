#include <fmt/core.h>

#include <random>
#include <set>

#include "benchmarks/suite/catalogue.hpp"
#include "tests/support/made_up_links.hpp"
#include "tools/fleet/fleet.hpp"

namespace scratchmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::set<std::string>;

/// "outlier gpu n3 cuda:1".
Names problems_in(const std::vector<ResultFile>& files, const GateRules& rules = {}) {
  static const AxisSchema schema{built_in_benchmarks()};
  RunSet set{schema};
  CardRuns cards;
  for (const ResultFile& file : files) std::ranges::copy(set.add("file", file), std::back_inserter(cards));
  Names names;
  for (const FleetEntry& entry : judge_devices(cards, rules, schema, SameCases::in_latest_job).entries) {
    if (!entry.is_problem()) continue;
    names.insert(fmt::format("{} {} {}", to_string(entry.verdict),
                             entry.link ? to_string(entry.link->blame.suspect) : "wiring", entry.subject));
  }
  return names;
}

Names problems_in(const MadeUpJob& job, const GateRules& rules = {}) { return problems_in(job.pairs(), rules); }

double switched(std::uint32_t /*first*/, std::uint32_t /*second*/) { return 370; }

double two_sockets(std::uint32_t first, std::uint32_t second) { return first / 4 == second / 4 ? 24 : 17; }

double bridges(std::uint32_t first, std::uint32_t second) {
  return first / 2 == second / 2 ? 250 : two_sockets(first, second);
}

/// Like four MI250X: four links in a card, two or one between some dies, and none between the rest.
double unequal_links(std::uint32_t first, std::uint32_t second) {
  using Ends = std::set<std::pair<std::uint32_t, std::uint32_t>>;
  if (first / 2 == second / 2) return 150;
  if (Ends{{0, 6}, {2, 4}}.contains({first, second})) return 75;
  return Ends{{0, 2}, {1, 3}, {1, 5}, {3, 7}, {4, 6}, {5, 7}}.contains({first, second}) ? 38 : 31;
}

double flat(GpuPlace /*first*/, GpuPlace /*second*/) { return 48; }

double rails(GpuPlace first, GpuPlace second) { return first.slot == second.slot ? 48 : 30; }

double leaves(GpuPlace first, GpuPlace second) { return first.host / 4 == second.host / 4 ? 48 : 24; }

double one_small_leaf(GpuPlace first, GpuPlace second) { return (first.host < 2) == (second.host < 2) ? 48 : 41; }

double rails_under_leaves(GpuPlace first, GpuPlace second) {
  return first.slot == second.slot && first.host / 4 == second.host / 4 ? 48 : 36;
}

double three_tiers(GpuPlace first, GpuPlace second) {
  if (first.host / 4 == second.host / 4) return 48;
  return first.host / 8 == second.host / 8 ? 38 : 28;
}

double one_adapter(GpuPlace first, GpuPlace second) { return first.slot < 4 && second.slot < 4 ? 23 : 15; }

const std::vector<std::pair<const char*, double (*)(std::uint32_t, std::uint32_t)>> nodes{
    {"switched", switched}, {"two sockets", two_sockets}, {"bridges", bridges}, {"unequal links", unequal_links}};

const std::vector<std::pair<const char*, Wiring>> networks{{"flat", flat},
                                                           {"rails", rails},
                                                           {"leaves", leaves},
                                                           {"one small leaf", one_small_leaf},
                                                           {"rails under leaves", rails_under_leaves},
                                                           {"three tiers", three_tiers},
                                                           {"one adapter", one_adapter}};

Wiring wired(double (*node)(std::uint32_t, std::uint32_t), const Wiring& network = flat) {
  return [=](GpuPlace first, GpuPlace second) {
    return first.host == second.host ? node(first.slot, second.slot) : network(first, second);
  };
}

/// Tries each network, with each kind of node in turn. SCRATCHMARK_SEEDS asks for a longer search.
void for_each_cluster(const std::function<void(MadeUpJob)>& test) {
  const char* asked = std::getenv("SCRATCHMARK_SEEDS");  // NOLINT(concurrency-mt-unsafe): one thread
  const unsigned long seeds = asked == nullptr ? 4 : std::stoul(asked);
  for (const auto& [name, network] : networks) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
      const auto& [node_name, node] = nodes[seed % nodes.size()];
      SCOPED_TRACE(fmt::format("{}, {}, seed {}", name, node_name, seed));
      test({.hosts = 16, .wiring = wired(node, network), .noise = seed % 3 == 0 ? 0.02 : 0.005, .seed = seed});
    }
  }
}

TEST(LinkDetection, PassesHealthyClustersHoweverTheyAreWired) {
  for_each_cluster([](MadeUpJob job) {
    EXPECT_THAT(problems_in(job), IsEmpty());
    for (const std::uint32_t rounds : {2U, 8U, 32U}) {
      job.rounds = rounds;
      Names problems = problems_in(job);
      // Two rounds may not show the switches, nor eight a leaf of two hosts.
      if (rounds == 2 || (rounds == 8 && job.wiring({0, 0}, {2, 0}) == 41))
        std::erase_if(problems, [](const std::string& problem) { return problem.starts_with("undecided"); });
      EXPECT_THAT(problems, IsEmpty()) << rounds << " rounds";
    }
  });
}

TEST(LinkDetection, PassesSmallHealthyClusters) {
  for_each_cluster([](MadeUpJob job) {
    for (const std::uint32_t hosts : {1U, 2U, 6U}) {
      job.hosts = hosts;
      EXPECT_THAT(problems_in(job), IsEmpty()) << hosts << " hosts";
    }
  });
}

/// Plants one fault of each kind, each on hosts of its own.
Names plant_faults(MadeUpJob& job, bool with_links_between) {
  std::mt19937 random{job.seed};
  std::vector<std::uint32_t> hosts(job.hosts - 2);
  // A leaf of two hosts shows only if both are healthy.
  std::iota(hosts.begin(), hosts.end(), 2U);
  std::ranges::shuffle(hosts, random);
  const auto factor = [&] { return std::uniform_real_distribution{0.3, 0.7}(random); };
  const auto slot = [&] { return static_cast<std::uint32_t>(random() % 7); };
  const GpuPlace inner{hosts[0], slot()};
  const GpuPlace adapter{hosts[1], slot()};
  const GpuPlace end{hosts[4], slot()};
  job.slow_gpu(inner, true, factor());
  job.slow_gpu(adapter, false, factor());
  job.slow_node(hosts[2], true, factor());
  job.slow_node(hosts[3], false, factor());
  job.slow_link(end, {end.host, 7}, factor());
  Names planted{fmt::format("outlier gpu n{} cuda:{}", inner.host, inner.slot),
                fmt::format("outlier gpu n{} cuda:{}", adapter.host, adapter.slot),
                fmt::format("outlier node n{}", hosts[2]), fmt::format("outlier node n{}", hosts[3]),
                fmt::format("outlier link n{0} cuda:{1} to n{0} cuda:7", end.host, end.slot)};
  if (!with_links_between) return planted;
  const GpuPlace near{std::min(hosts[5], hosts[6]), slot()};
  const GpuPlace far{std::max(hosts[5], hosts[6]), slot()};
  job.slow_link(near, far, factor());
  planted.insert(fmt::format("outlier link n{} cuda:{} to n{} cuda:{}", near.host, near.slot, far.host, far.slot));
  return planted;
}

TEST(LinkDetection, NamesEachPlantedFaultAndNoOther) {
  for_each_cluster([](MadeUpJob job) {
    const Names planted = plant_faults(job, true);
    EXPECT_EQ(problems_in(job), planted);
  });
}

TEST(LinkDetection, NamesPlantedGpusAndNodesFromASampleOfRounds) {
  for_each_cluster([](MadeUpJob job) {
    job.rounds = 32;
    const Names planted = plant_faults(job, false);
    EXPECT_EQ(problems_in(job), planted);
  });
}

TEST(LinkDetection, FindsAnAdapterThatIsSlowOnlyWhereThePathIsFast) {
  MadeUpJob job{.hosts = 12, .wiring = wired(switched, leaves), .noise = 0.005};
  job.slow_down(
      [](GpuPlace own, GpuPlace peer) { return own == GpuPlace{5, 2} && peer.host != 5 && peer.host / 4 == 1; }, 0.5);
  EXPECT_THAT(problems_in(job), ElementsAre("outlier gpu n5 cuda:2"));
}

TEST(LinkDetection, NoiseInItsOtherPairsDoesNotTurnASlowBridgeIntoASlowGpu) {
  MadeUpJob job{.hosts = 4, .wiring = wired(bridges)};
  job.slow_link({1, 6}, {1, 7}, 0.5);
  job.slow_link({1, 6}, {1, 0}, 0.94);
  EXPECT_THAT(problems_in(job), ElementsAre("outlier link n1 cuda:6 to n1 cuda:7"));
}

TEST(LinkDetection, FindsAMildlySlowGpuThatTheNoiseHidesInSinglePairs) {
  MadeUpJob job{.hosts = 12, .noise = 0.03};
  job.slow_gpu({3, 3}, false, 0.87);
  EXPECT_THAT(problems_in(job), ElementsAre("outlier gpu n3 cuda:3"));
  EXPECT_THAT(problems_in(job, {.max_drop = 0.3}), IsEmpty());
}

TEST(LinkDetection, TellsSeveralGpusFromTheirNodeAndARouteFromItsEnds) {
  MadeUpJob job{.hosts = 8, .noise = 0.005};
  for (const std::uint32_t slot : {0U, 1U}) job.slow_gpu({2, slot}, false, 0.5);
  job.slow_down([](GpuPlace own, GpuPlace peer) { return own.host == 4 && peer.host == 6; }, 0.5);
  EXPECT_THAT(problems_in(job),
              ElementsAre("outlier gpu n2 cuda:0", "outlier gpu n2 cuda:1", "outlier route n4 to n6"));
}

TEST(LinkDetection, NamesANodeWhoseNearPairsPassForFarOnes) {
  MadeUpJob job{.hosts = 16, .wiring = wired(switched, leaves), .noise = 0.005, .rounds = 16};
  job.slow_node(5, false, 0.5);
  EXPECT_THAT(problems_in(job), ElementsAre("outlier node n5"));
}

TEST(LinkDetection, NamesANodeThatIsSlowWithSomeOthers) {
  MadeUpJob job{.hosts = 12, .noise = 0.005};
  job.slow_down([](GpuPlace own, GpuPlace peer) { return own.host == 9 && peer.host < 3; }, 0.5);
  EXPECT_THAT(problems_in(job), ElementsAre("outlier node n9"));
}

TEST(LinkDetection, JudgesOneNodeByItself) {
  for (const std::uint32_t gpus : {4U, 8U}) {
    for (const auto& [name, node] : nodes) {
      SCOPED_TRACE(fmt::format("{} GPUs, {}", gpus, name));
      const MadeUpJob healthy{.gpus = gpus, .wiring = wired(node), .noise = 0.005};
      EXPECT_THAT(problems_in(healthy), IsEmpty());
      MadeUpJob job = healthy;
      job.slow_link({0, 0}, {0, 3}, 0.4);
      EXPECT_THAT(problems_in(job), ElementsAre("outlier link n0 cuda:0 to n0 cuda:3"));
      job = healthy;
      job.slow_gpu({0, 1}, true, 0.05);
      EXPECT_THAT(problems_in(job), ElementsAre("outlier gpu n0 cuda:1"));
    }
  }
}

TEST(LinkDetection, FindsABrokenBridgeAndIsSureOnlyWithASecondNode) {
  MadeUpJob job{.wiring = wired(bridges)};
  job.slow_link({0, 2}, {0, 3}, 24.0 / 250);
  EXPECT_THAT(problems_in(job), ElementsAre("undecided wiring n0 cuda:2, n0 cuda:3"));
  EXPECT_THAT(problems_in(job, {.waivers = Waivers{"topology"}}), IsEmpty());
  job.hosts = 2;
  EXPECT_THAT(problems_in(job), ElementsAre("outlier link n0 cuda:2 to n0 cuda:3"));
}

TEST(LinkDetection, JudgesTheAdaptersOfTwoHosts) {
  MadeUpJob job{.hosts = 2, .wiring = wired(switched, rails), .noise = 0.005};
  job.slow_gpu({1, 4}, false, 0.5);
  job.slow_link({0, 6}, {1, 6}, 0.5);
  EXPECT_THAT(problems_in(job), ElementsAre("outlier gpu n1 cuda:4", "outlier link n0 cuda:6 to n1 cuda:6"));
}

TEST(LinkDetection, CannotAssignBlameAmongThreeRanksOrHosts) {
  for (const auto& [hosts, gpus] : {std::pair{1U, 3U}, {3U, 1U}}) {
    MadeUpJob job{.hosts = hosts, .gpus = gpus};
    EXPECT_THAT(problems_in(job), IsEmpty());
    job.slow_gpu({0, 0}, hosts == 1, 0.5);
    EXPECT_THAT(problems_in(job), ElementsAre("undecided gpu n0 cuda:0"));
    EXPECT_THAT(problems_in(job, {.strict = true}), ElementsAre("outlier gpu n0 cuda:0"));
  }
  MadeUpJob job{.hosts = 3};
  job.slow_node(1, false, 0.5);
  EXPECT_THAT(problems_in(job), ElementsAre("undecided node n1"));
  job.hosts = 4;
  EXPECT_THAT(problems_in(job), ElementsAre("outlier node n1"));
}

TEST(LinkDetection, DoesNotPassWhatOnlyLooksLikeWiring) {
  const auto expect_doubt = [](const Wiring& network, const std::function<bool(GpuPlace, GpuPlace)>& is_hit) {
    MadeUpJob job{.hosts = 16, .wiring = wired(switched, network), .noise = 0.005};
    job.slow_down([&](GpuPlace own, GpuPlace peer) { return own.host != peer.host && is_hit(own, peer); }, 0.5);
    EXPECT_THAT(problems_in(job), ElementsAre(testing::AllOf(HasSubstr("undecided"), HasSubstr("the network"))));
  };
  // A rail, the uplinks of a leaf, most of the hosts, and congestion.
  expect_doubt(flat, [](GpuPlace own, GpuPlace /*peer*/) { return own.slot == 3; });
  expect_doubt(leaves, [](GpuPlace own, GpuPlace peer) { return own.host < 4 && peer.host >= 4; });
  expect_doubt(flat, [](GpuPlace own, GpuPlace /*peer*/) { return own.host >= 5; });
  expect_doubt(flat, [](GpuPlace own, GpuPlace peer) {
    return std::mt19937{(((((own.host * 8) + own.slot) * 16) + peer.host) * 8) + peer.slot}() % 50 == 0;
  });
}

TEST(LinkDetection, PoolsAJobOnEachNodeAndTakesTheLatestOfEachPair) {
  std::vector<ResultFile> files;
  MadeUpJob job{.wiring = wired(unequal_links)};
  job.slow_link({2, 0}, {2, 6}, 0.5);
  for (job.first_host = 0; job.first_host < 4; ++job.first_host) {
    job.id = std::to_string(job.first_host);
    files.push_back(job.pairs().front());
  }
  EXPECT_THAT(problems_in(files), ElementsAre("outlier link n2 cuda:0 to n2 cuda:6"));
  files.push_back(
      MadeUpJob{.wiring = wired(unequal_links), .first_host = 2, .started = "2026-01-01T03:00:00Z"}.pairs().front());
  EXPECT_THAT(problems_in(files), IsEmpty());
}

TEST(LinkDetection, AHostWithFewerGpusKeepsItsSlots) {
  std::vector<ResultFile> files = MadeUpJob{.hosts = 6, .wiring = wired(bridges, rails)}.pairs();
  files[2].devices.erase(files[2].devices.begin());
  files[2].results.erase(files[2].results.begin());
  EXPECT_THAT(problems_in(files), IsEmpty());
}

}  // namespace
}  // namespace scratchmark::test
