#include "benchmarks/suite/collective/pair_schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>

namespace scratchmark {
namespace {

/// The circle method, for an even number of players and a round below that number less one. The players are seated so
/// that in round zero each meets its neighbour: 0 and 1, 2 and 3, and so on.
std::uint32_t opponent(std::uint32_t player, std::uint32_t players, std::uint32_t round) {
  const std::uint32_t centre = players - 1;
  const std::uint32_t seat = player % 2 == 0 ? player / 2 : centre - (player / 2);
  std::uint32_t opposite = ((2 * round) + centre - seat) % centre;
  if (seat == centre) opposite = round;
  if (seat == round) opposite = centre;
  return opposite < players / 2 ? 2 * opposite : (2 * (centre - opposite)) + 1;
}

/// Seats are cut into an even number of blocks. Ranks meet within their block, and each block meets each other one in
/// as many rounds as it has seats.
class Tournament {
 public:
  Tournament(std::uint32_t seats, std::uint32_t block) : block_{block}, blocks_{seats / block} {}

  [[nodiscard]] std::uint32_t peer(std::uint32_t seat, std::uint32_t round) const {
    const std::uint32_t own = seat / block_;
    const std::uint32_t place = seat % block_;
    if (round < block_ - 1) return (own * block_) + opponent(place, block_, round);
    const std::uint32_t later = round - (block_ - 1);
    const std::uint32_t meeting = later % (blocks_ - 1);
    const std::uint32_t shift = ((later / (blocks_ - 1)) + meeting) % block_;
    const std::uint32_t other = opponent(own, blocks_, meeting);
    return (other * block_) + ((own < other ? place + shift : place + block_ - shift) % block_);
  }

 private:
  std::uint32_t block_;
  std::uint32_t blocks_;
};

/// A host, or half of one where the hosts are odd in number. A block of one seat makes a plain tournament.
std::uint32_t block_size(std::span<const RankPlace> ranks) {
  std::map<std::string_view, std::uint32_t> counts;
  for (const RankPlace& place : ranks) ++counts[place.host];
  std::uint32_t block = 0;
  for (const auto& [host, count] : counts) block = std::gcd(block, count);
  if (block < 2 || block % 2 != 0) return 1;
  if (ranks.size() / block % 2 != 0) block /= 2;
  return block % 2 == 0 ? block : 1;
}

}  // namespace

std::vector<std::optional<std::uint32_t>> pair_schedule(std::span<const RankPlace> ranks, std::uint32_t rank) {
  const auto count = static_cast<std::uint32_t>(ranks.size());
  std::vector<std::uint32_t> seated(count);
  std::iota(seated.begin(), seated.end(), 0);
  std::ranges::stable_sort(seated, {}, [&](std::uint32_t one) { return std::string_view{ranks[one].host}; });
  const auto own_seat = static_cast<std::uint32_t>(std::ranges::find(seated, rank) - seated.begin());
  const std::uint32_t seats = count + (count % 2);
  const Tournament tournament{seats, block_size(ranks)};

  std::vector<std::uint32_t> within;
  std::vector<std::uint32_t> between;
  for (std::uint32_t round = 0; round + 1 < seats; ++round) {
    const std::uint32_t peer = tournament.peer(0, round);
    (peer < count && ranks[seated[peer]].host == ranks[seated[0]].host ? within : between).push_back(round);
  }
  std::vector<std::optional<std::uint32_t>> peers;
  for (std::size_t index = 0; peers.size() + 1 < seats; ++index) {
    for (const std::vector<std::uint32_t>* kind : {&between, &within}) {
      if (index >= kind->size()) continue;
      const std::uint32_t peer = tournament.peer(own_seat, (*kind)[index]);
      peers.push_back(peer < count ? std::optional{seated[peer]} : std::nullopt);
    }
  }
  return peers;
}

}  // namespace scratchmark
