#include "tools/report/pair_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "common/statistics.hpp"
#include "common/text.hpp"
#include "tools/report/label_placer.hpp"
#include "tools/report/svg.hpp"

namespace scratchmark::report {
namespace {

constexpr double width = 520;
constexpr double max_cell = 64;
constexpr std::size_t max_numbered = 16;
constexpr std::size_t max_gpus_drawn = 64;
constexpr std::size_t max_bins = 128;
constexpr std::size_t max_labels = 16;
constexpr std::size_t max_rings = 40;
constexpr std::size_t max_label_length = 22;

constexpr auto speed_colours = std::to_array<std::string_view>({"#e1ecf8", "#bdd6f0", "#90b9e3", "#5b93d1", "#1c64b8"});
constexpr std::string_view some_slow_colour = "#f3b26b";
constexpr std::string_view slow_colour = "#c8500a";

/// Which row and column each GPU has.
struct Bins {
  std::vector<std::size_t> of_gpu{};
  std::vector<std::string> labels{};
  std::size_t hosts_each = 0;
};

Bins bins_of(const PairMatrix& matrix) {
  Bins bins;
  if (matrix.gpus.size() > max_gpus_drawn) bins.hosts_each = divide_rounding_up(matrix.hosts.size(), max_bins);
  for (std::uint32_t gpu = 0; gpu < matrix.gpus.size(); ++gpu) {
    const PairGpu& own = matrix.gpus[gpu];
    bins.of_gpu.push_back(bins.hosts_each == 0 ? gpu : own.host / bins.hosts_each);
    if (bins.of_gpu.back() < bins.labels.size()) continue;
    std::string label = bins.hosts_each == 0 ? matrix.label(gpu) : matrix.hosts[own.host];
    if (bins.hosts_each == 0 && matrix.hosts.size() == 1) label = trim(label.substr(own.card->run.host.size()));
    bins.labels.push_back(std::move(label));
  }
  return bins;
}

struct MapCell {
  std::vector<double> values{};
  std::size_t slow = 0;
  double value = 0;
};

using Cells = std::map<std::pair<std::size_t, std::size_t>, MapCell>;

/// Holds the upper triangle.
Cells cells_of(const PairMatrix& matrix, const Bins& bins) {
  Cells cells;
  for (const PairSet* set : {&matrix.within, &matrix.between}) {
    for (const MeasuredPair& pair : set->pairs) {
      MapCell& cell = cells[{bins.of_gpu[pair.first], bins.of_gpu[pair.second]}];
      cell.values.push_back(pair.value);
      cell.slow += set->is_slow(pair) ? 1U : 0U;
    }
  }
  for (auto& [place, cell] : cells) cell.value = median(cell.values);
  return cells;
}

/// Healthy speeds come in levels, so each level gets a colour. Even steps would turn noise into a pattern, and hide the
/// network's levels beside the much faster links in a node.
class Palette {
 public:
  explicit Palette(const Cells& cells) {
    std::vector<double> values;
    for (const auto& [place, cell] : cells) {
      if (cell.slow == 0) values.push_back(cell.value);
    }
    std::ranges::sort(values);
    std::multimap<double, double, std::greater<>> gaps;
    for (std::size_t index = 1; index < values.size(); ++index) {
      if (const double gap = values[index] / values[index - 1]; gap > min_gap) gaps.emplace(gap, values[index]);
    }
    if (!values.empty()) starts_.push_back(values.front());
    for (const auto& [gap, start] : gaps) {
      if (starts_.size() < speed_colours.size()) starts_.push_back(start);
    }
    std::ranges::sort(starts_);
    ends_.resize(starts_.size());
    for (const double value : values) ends_[level_of(value)] = value;
  }

  [[nodiscard]] std::string_view colour_of(const MapCell& cell) const {
    if (cell.slow != 0) return 2 * cell.slow > cell.values.size() ? slow_colour : some_slow_colour;
    return colour_of_level(level_of(cell.value));
  }

  [[nodiscard]] Html key(const Cells& cells, const std::string& unit) const {
    Html items;
    const auto add = [&](std::string_view colour, const std::string& text) {
      items += element("li", swatch(colour) + element("span", text));
    };
    for (std::size_t level = starts_.size(); level-- > 0;) {
      const std::string from = figure_text(starts_[level]);
      const std::string to = figure_text(ends_[level]);
      add(colour_of_level(level),
          from == to ? fmt::format("{} {}", from, unit) : fmt::format("{} to {} {}", from, to, unit));
    }
    for (const auto& [colour, text] : {std::pair{slow_colour, "slow"}, {some_slow_colour, "some pairs are slow"}}) {
      const std::string_view wanted = colour;
      if (std::ranges::any_of(cells, [&](const auto& one) { return colour_of(one.second) == wanted; }))
        add(colour, text);
    }
    return element("ul.legend", items);
  }

 private:
  static constexpr double min_gap = 1.05;

  [[nodiscard]] std::size_t level_of(double value) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, value) - starts_.begin()) - 1;
  }

  [[nodiscard]] std::string_view colour_of_level(std::size_t level) const {
    const std::size_t last = speed_colours.size() - 1;
    if (starts_.size() <= 2) return speed_colours.at(starts_.size() == 1 ? 2 : 1 + (2 * level));
    return speed_colours.at(level * last / (starts_.size() - 1));
  }

  std::vector<double> starts_;
  std::vector<double> ends_;
};

/// Keeps the end, where hosts and GPUs differ.
std::string shortened(const std::string& label) {
  if (label.size() <= max_label_length) return label;
  std::size_t start = label.size() - max_label_length;
  while (start < label.size() && (static_cast<unsigned char>(label[start]) & 0xC0U) == 0x80U) ++start;
  return fmt::format("…{}", label.substr(start));
}

class MapDrawing {
 public:
  MapDrawing(const PairMatrix& matrix, const Bins& bins)
      : matrix_{matrix}, bins_{bins}, count_{bins.labels.size()}, cells_{cells_of(matrix, bins)}, palette_{cells_} {
    for (const std::string& label : bins.labels) left_ = std::max(left_, text_width(shortened(label)) + 8);
    top_ = (left_ * 0.71) + 10;
    side_ = std::min(max_cell, (width - left_ - (top_ / 2)) / static_cast<double>(count_));
  }

  [[nodiscard]] Html draw() const {
    Canvas canvas{width, at(0, count_).y + 4};
    draw_labels(canvas);
    count_ <= max_numbered ? draw_numbered(canvas) : draw_dense(canvas);
    return canvas.finish("The bandwidth of each pair") + palette_.key(cells_, matrix_.stored_case->metric.unit);
  }

 private:
  [[nodiscard]] Point at(std::size_t column, std::size_t row) const {
    return {left_ + (side_ * static_cast<double>(column)), top_ + (side_ * static_cast<double>(row))};
  }

  [[nodiscard]] const MapCell* find(std::size_t column, std::size_t row) const {
    const auto found = cells_.find({std::min(column, row), std::max(column, row)});
    return found == cells_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] std::string tip(std::size_t column, std::size_t row, const MapCell& cell) const {
    return fmt::format("{} and {}: {} {}{}", bins_.labels[row], bins_.labels[column], figure_text(cell.value),
                       matrix_.stored_case->metric.unit,
                       cell.slow == 0 ? "" : fmt::format(", {} of {} slow", cell.slow, cell.values.size()));
  }

  void draw_labels(Canvas& canvas) const {
    const std::size_t step = divide_rounding_up(count_, max_labels);
    for (std::size_t bin = 0; bin < count_; bin += step) {
      const std::string label = shortened(bins_.labels[bin]);
      canvas.text({left_ - 6, at(0, bin).y + (side_ / 2) + 4}, label, "end");
      canvas.label({at(bin, 0).x + (side_ / 2), top_ - 5}, label, neutral, "", -45);
    }
  }

  void draw_numbered(Canvas& canvas) const {
    for (std::size_t row = 0; row < count_; ++row) {
      for (std::size_t column = 0; column < count_; ++column) {
        const MapCell* cell = find(column, row);
        if (cell == nullptr) continue;
        const std::string_view colour = palette_.colour_of(*cell);
        const Point corner = at(column, row);
        canvas.box(corner, {side_ - 1, side_ - 1}, colour, tip(column, row, *cell));
        std::string number = figure_text(cell->value);
        if (text_width(number) > side_ - 4) number = fmt::format("{:.{}f}", cell->value, cell->value < 10 ? 1 : 0);
        const bool is_dark = colour == slow_colour || colour == speed_colours.back();
        canvas.label({corner.x + (side_ / 2) - 0.5, corner.y + (side_ / 2) + 3.5}, number, is_dark ? "#fff" : ink,
                     "middle frame");
      }
    }
  }

  /// One path for each colour, of runs of cells along the rows.
  void draw_dense(Canvas& canvas) const {
    std::map<std::string_view, std::vector<CellRun>> runs;
    for (std::size_t row = 0; row < count_; ++row) {
      for (std::size_t column = 0; column < count_; ++column) {
        const MapCell* cell = find(column, row);
        if (cell == nullptr) continue;
        std::vector<CellRun>& own = runs[palette_.colour_of(*cell)];
        if (own.empty() || own.back().row != row || own.back().column + own.back().length != column)
          own.push_back({column, row, 0});
        ++own.back().length;
      }
    }
    for (const auto& [colour, own] : runs) canvas.cells(at(0, 0), side_, own, colour);
    // One small cell is easy to miss, unlike the stripe of a slow GPU or node.
    std::vector<std::size_t> slow_in_row(count_);
    for (const auto& [place, cell] : cells_) {
      if (cell.slow == 0) continue;
      ++slow_in_row[place.first];
      ++slow_in_row[place.second];
    }
    std::size_t rings = 0;
    for (const auto& [place, cell] : cells_) {
      const auto [row, column] = place;
      const bool is_in_stripe = row != column && 4 * std::max(slow_in_row[row], slow_in_row[column]) > count_;
      if (cell.slow == 0 || is_in_stripe || ++rings > max_rings) continue;
      canvas.dot({at(column, row).x + (side_ / 2), at(column, row).y + (side_ / 2)}, 4, slow_colour,
                 tip(column, row, cell), "halo");
    }
  }

  const PairMatrix& matrix_;
  const Bins& bins_;
  std::size_t count_;
  Cells cells_;
  Palette palette_;
  double left_ = 0;
  double top_ = 0;
  double side_ = 0;
};

}  // namespace

PairMap draw_pair_map(const PairMatrix& matrix) {
  const std::size_t pairs = matrix.within.pairs.size() + matrix.between.pairs.size();
  if (pairs == 0) return {};
  const Bins bins = bins_of(matrix);
  const std::size_t all = matrix.gpus.size() * (matrix.gpus.size() - 1) / 2;
  std::string caption =
      fmt::format("{} on {}: {}{}.", counted(matrix.gpus.size(), "rank"),
                  matrix.hosts.size() == 1 ? matrix.hosts.front() : counted(matrix.hosts.size(), "host"),
                  pairs == all ? "" : fmt::format("{} of ", pairs), counted(all, "pair"));
  if (bins.hosts_each != 0) {
    caption += fmt::format(" A row is {}, and a cell is the median of its pairs.",
                           bins.hosts_each == 1 ? "a host" : counted(bins.hosts_each, "host"));
  }
  if (pairs < all) caption += " White cells were not measured.";
  return {MapDrawing{matrix, bins}.draw(), std::move(caption)};
}

}  // namespace scratchmark::report
