#include "benchmarks/core/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "common/text.hpp"

namespace scratchmark {

std::string Roster::name_of(std::uint32_t rank) const {
  return fmt::format("rank {} ({} {})", rank, ranks.at(rank).host, ranks.at(rank).device);
}

Holdup find_laggards(const Roster& roster, std::span<const std::uint64_t> steps) {
  const auto [fewest, most] = std::ranges::minmax(steps);
  if (fewest == most) {
    return {fmt::format("all {} ranks wait in the same call of the library, whose log NCCL_DEBUG=INFO turns on",
                        steps.size())};
  }
  std::vector<std::string> names;
  std::set<std::string> hosts;
  for (std::uint32_t rank = 0; rank < steps.size(); ++rank) {
    if (steps[rank] != fewest) continue;
    names.push_back(roster.name_of(rank));
    hosts.insert(roster.ranks[rank].host);
  }
  // One hung GPU or link holds up all that receive from it, so a crowd of laggards points to no host.
  if (names.size() > 2 && hosts.size() > 1) hosts.clear();
  return {fmt::format("{} {} not got as far as the others", first_few(names), names.size() == 1 ? "has" : "have"),
          {hosts.begin(), hosts.end()}};
}

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t max_named = 8;
  if (names.size() <= max_named) return join(names, ", ");
  const std::size_t more = names.size() - max_named;
  names.resize(max_named);
  return fmt::format("{} and {} more", join(names, ", "), more);
}

std::string random_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

}  // namespace scratchmark
