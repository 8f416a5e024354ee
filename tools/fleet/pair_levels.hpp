#pragma once

#include <span>

#include "tools/fleet/pair_matrix.hpp"

// What each pair should reach. Nothing records the wiring, so it is inferred from the figures, by the rules in
// docs/links.md.
namespace scratchmark {

/// Speeds that are closer than this count as one level. Links of healthy cards have differed this much.
inline constexpr double level_width = 0.10;

/// A shape of the figures that a fault and a deliberate wiring would both give.
struct TopologyDoubt {
  /// The GPUs that are concerned, or none if it is about the network.
  std::vector<std::uint32_t> gpus;
  std::string text;
  /// Far more often the wiring than a fault.
  bool is_usual = false;
};

/// What the inference could not settle.
struct Topology {
  std::vector<TopologyDoubt> doubts{};
  /// Hosts that no other host is like, so that their pairs were compared only with each other, and what those show.
  struct LoneHost {
    std::uint32_t host = 0;
    /// Its healthy pairs have several speeds.
    bool is_uneven = false;
    /// Too few GPUs agree to say that the others are wrong.
    bool lacks_majority = false;
    /// GPUs that are alone on their NUMA node, and so may be slow by design.
    std::vector<std::uint32_t> remote_gpus{};
  };
  std::vector<LoneHost> lone_hosts{};
};

/// These set `expected` in the pairs of their scope.
void expect_within_nodes(PairMatrix& matrix, Topology& topology);
void expect_between_nodes(PairMatrix& matrix, Topology& topology);

/// The median of the values near the upper quartile. No fault makes a link faster, so over half of them may be slow.
double healthy_level(std::vector<double> values);

}  // namespace scratchmark
