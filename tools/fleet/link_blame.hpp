#pragma once

#include <string_view>

#include "tools/fleet/pair_matrix.hpp"

// Finds what slow pairs have in common.
namespace scratchmark {

enum class Suspect : std::uint8_t {
  /// One pair.
  link,
  gpu,
  node,
  /// The pairs between two nodes that are each fast with others.
  route,
  /// Many pairs between nodes that have nothing in common.
  network,
};

std::string_view to_string(Suspect suspect);

struct Blame {
  Suspect suspect = Suspect::link;
  /// Indices into PairMatrix::gpus: the GPU, or one of the node's, and the same for the far end of a link or a route.
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  /// How many of its pairs are slow, of how many, within nodes and between them.
  struct Count {
    std::size_t slow = 0;
    std::size_t all = 0;
  };
  Count within{};
  Count between{};
  /// The slow pair whose drop is the median.
  MeasuredPair typical{};
  /// For a link: an end that has no healthy pair in this scope, and so may be the cause.
  std::optional<std::uint32_t> unproven{};
};

/// Explains every slow pair once, by as few suspects as it can. `min_drop` is the least loss that counts for a GPU or a
/// node, whose many pairs average the noise out.
std::vector<Blame> assign_blame(const PairMatrix& matrix, double min_drop);

}  // namespace scratchmark
