#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/collective/nccl_api.hpp"

namespace scratchmark {

/// Sums over this many ranks are still exact in a float.
inline constexpr std::uint32_t max_ranks = 65'536;

/// Where a rank of a collective is. A rank is one GPU, and a process may have several.
struct RankPlace {
  std::string host;
  /// Its id in its own process, such as cuda:3.
  std::string device;
};

/// The ranks of a job, as one of its processes sees them.
struct Roster {
  /// The same in all processes of the job, and in no other.
  std::string job;
  std::vector<RankPlace> ranks;
  /// The ranks of this process follow each other from here.
  std::uint32_t first_local = 0;
  /// Where there are several processes, the id through which the library connects them.
  std::optional<nccl::UniqueId> id{};

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ranks.size()); }
  /// "rank 11 (n2 cuda:3)".
  [[nodiscard]] std::string name_of(std::uint32_t rank) const;
};

/// What holds the ranks up.
struct Holdup {
  /// A clause: "rank 11 (n2 cuda:3) has not got as far as the others".
  std::string text;
  /// The hosts that it points to, as far as they are known.
  std::vector<std::string> hosts{};

  bool operator==(const Holdup&) const = default;
};

/// For ranks that all stand still: those which have taken the fewest steps are the ones that the others wait for.
Holdup find_laggards(const Roster& roster, std::span<const std::uint64_t> steps);

/// The first few names, and how many more there are.
std::string first_few(std::vector<std::string> names);

/// 16 random hexadecimal digits.
std::string random_token();

}  // namespace scratchmark
