#pragma once

#include "tools/fleet/pair_matrix.hpp"
#include "tools/report/html.hpp"

namespace scratchmark::report {

/// A square of cells with a legend, and a caption that says what a cell is. A cell is a pair of GPUs, or in a large job
/// of hosts or groups of hosts, so the drawing's size is bounded.
struct PairMap {
  Html drawing;
  std::string caption;
};

PairMap draw_pair_map(const PairMatrix& matrix);

}  // namespace scratchmark::report
