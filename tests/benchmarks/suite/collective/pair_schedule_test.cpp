#include "benchmarks/suite/collective/pair_schedule.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

namespace scratchmark::test {
namespace {

using Peers = std::vector<std::optional<std::uint32_t>>;

/// Rank after rank goes to the next host if `is_cyclic`, as with mpirun --map-by node.
std::vector<RankPlace> cluster(std::uint32_t hosts, std::uint32_t gpus, bool is_cyclic = false) {
  std::vector<RankPlace> ranks(std::size_t{hosts} * gpus);
  for (std::uint32_t rank = 0; rank < ranks.size(); ++rank)
    ranks[rank].host = std::to_string(is_cyclic ? rank % hosts : rank / gpus);
  return ranks;
}

std::vector<Peers> schedules(const std::vector<RankPlace>& ranks) {
  std::vector<Peers> all(ranks.size());
  for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) all[rank] = pair_schedule(ranks, rank);
  return all;
}

void expect_every_pair_once(const std::vector<RankPlace>& ranks) {
  const std::vector<Peers> all = schedules(ranks);
  for (std::uint32_t rank = 0; rank < all.size(); ++rank) {
    ASSERT_EQ(all[rank].size(), all.size() - 1 + (all.size() % 2));
    std::set<std::uint32_t> met{rank};
    for (std::size_t round = 0; round < all[rank].size(); ++round) {
      const auto peer = all[rank][round];
      if (!peer) continue;
      ASSERT_EQ(all.at(*peer)[round], rank);
      ASSERT_TRUE(met.insert(*peer).second);
    }
    ASSERT_EQ(met.size(), all.size());
  }
}

TEST(PairSchedule, LetsEveryTwoRanksMeetOnceInTheFewestRounds) {
  for (std::uint32_t hosts = 1; hosts <= 7; ++hosts) {
    for (std::uint32_t gpus = hosts == 1 ? 2 : 1; gpus <= 8; ++gpus) {
      SCOPED_TRACE(testing::Message() << hosts << " x " << gpus);
      std::vector<RankPlace> ranks = cluster(hosts, gpus, hosts % 3 == 0);
      expect_every_pair_once(ranks);
      // A host that has lost a GPU, and then another.
      for (int lost = 0; lost < 2 && ranks.size() > 2; ++lost) {
        ranks.pop_back();
        expect_every_pair_once(ranks);
      }
    }
  }
}

TEST(PairSchedule, KeepsPairsWithinAndBetweenHostsInRoundsOfTheirOwn) {
  for (const auto& ranks : {cluster(4, 8), cluster(3, 8), cluster(5, 4, true), cluster(3, 2), cluster(2, 6)}) {
    const std::vector<Peers> all = schedules(ranks);
    for (std::size_t round = 0; round + 1 < ranks.size(); ++round) {
      std::set<bool> kinds;
      for (std::size_t rank = 0; rank < ranks.size(); ++rank)
        kinds.insert(ranks[rank].host == ranks[all[rank][round].value_or(0)].host);
      EXPECT_EQ(kinds.size(), 1U) << ranks.size() << " ranks, round " << round;
    }
  }
}

TEST(PairSchedule, StartsWithAllOfTheOwnHostAndManyOtherHostsAndGpus) {
  const std::vector<RankPlace> ranks = cluster(128, 8);
  for (const std::uint32_t rank : {0U, 517U, 1023U}) {
    const Peers peers = pair_schedule(ranks, rank);
    std::multiset<std::uint32_t> hosts;
    std::set<std::uint32_t> remote_gpus;
    for (const auto& peer : std::span{peers}.first(31)) {
      hosts.insert(peer.value_or(0) / 8);
      if (peer.value_or(0) / 8 != rank / 8) remote_gpus.insert(peer.value_or(0) % 8);
    }
    EXPECT_EQ(hosts.count(rank / 8), 7U);
    EXPECT_EQ(std::set(hosts.begin(), hosts.end()).size(), 25U);
    EXPECT_EQ(remote_gpus.size(), 8U);
  }
}

}  // namespace
}  // namespace scratchmark::test
