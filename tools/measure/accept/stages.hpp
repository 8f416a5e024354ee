#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "benchmarks/runner/case_selection.hpp"

namespace scratchmark::accept {

/// In the order in which they end. The health record spans all of the others.
enum class Stage : std::uint8_t {
  selftest,
  memory,
  arithmetic,
  units,
  host_link,
  peer_links,
  collectives,
  memtest,
  burn,
  health
};

struct StagePlan {
  Stage stage;
  std::string_view name;
  std::vector<Section> sections{};
  /// Its figures are held against the expected values or the baseline. Otherwise they only have to be right.
  bool has_floors = false;
  /// And against those of the node's other cards.
  bool is_compared = false;
  /// The axis "size" of its cases, unless --scratch leaves no room for that. Zero keeps the axis's default.
  std::uint64_t size = 0;
  /// A case needs at most so many times its size.
  std::uint64_t buffers = 1;
  /// One device at a time, since they share links.
  bool in_turn = false;
  bool needs_peers = false;
  /// It takes long, or all devices, so a bad reading is not repeated.
  bool is_read_once = false;
};

/// In the order of Stage.
std::span<const StagePlan> stage_plans();

inline const StagePlan& plan_of(Stage stage) { return stage_plans()[static_cast<std::size_t>(stage)]; }

}  // namespace scratchmark::accept
