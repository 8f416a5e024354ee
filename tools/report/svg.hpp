#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/report/html.hpp"

// SVG primitives, independent of results. The style sheet defines the `style` classes.
namespace scratchmark::report {

struct Point {
  double x = 0;
  double y = 0;
};

/// Neighbouring cells in one row of a grid.
struct CellRun {
  std::size_t column = 0;
  std::size_t row = 0;
  std::size_t length = 0;
};

class Canvas {
 public:
  /// In the units of the drawing. The page scales it to its panel.
  Canvas(double width, double height) : width_{width}, height_{height} {}

  void line(Point from, Point to, const char* style);
  void stroke(Point from, Point to, std::string_view colour, const char* style, std::string_view tip = {});
  void path(const std::vector<Point>& points, std::string_view colour, const char* style = "curve");
  /// `tip` becomes a tooltip, which needs no script.
  void dot(Point centre, double radius, std::string_view colour, std::string_view tip, const char* style = "");
  void ring(Point centre, double radius, std::string_view colour, std::string_view tip);
  void diamond(Point centre, double radius, std::string_view tip);
  void box(Point corner, Point size, std::string_view colour, std::string_view tip = {});
  /// Square cells of a grid as one shape, which takes a few bytes for each run.
  void cells(Point corner, double side, const std::vector<CellRun>& runs, std::string_view colour);
  /// `style` may hold "middle" or "end", to align the text.
  void text(Point at, std::string_view words, const char* style);
  /// Coloured text, turned clockwise about `at`.
  void label(Point at, std::string_view words, std::string_view colour, const char* style, double degrees = 0);

  /// The description is for screen readers.
  [[nodiscard]] Html finish(std::string_view description) const;

 private:
  double width_;
  double height_;
  std::string shapes_;
};

/// What an axis shows, which decides its ticks and their labels. Sizes, doublings and decades are logarithmic.
enum class Quantity : std::uint8_t { figure, size, doubling, decades, percent_change, whole_number };

/// Maps values to positions, over a range that ends on round numbers.
class Scale {
 public:
  Scale(Quantity quantity, double lowest, double highest, double start, double end, double max_ticks = 6);

  [[nodiscard]] double position(double value) const;
  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
  [[nodiscard]] std::string label(double value) const;

 private:
  [[nodiscard]] bool is_logarithmic() const {
    return quantity_ == Quantity::size || quantity_ == Quantity::doubling || quantity_ == Quantity::decades;
  }
  [[nodiscard]] double linear(double value) const;

  Quantity quantity_;
  double lowest_;
  double highest_;
  double start_;
  double end_;
  std::vector<double> ticks_;
};

/// From a palette that readers with a colour vision deficiency can tell apart.
std::string_view series_colour(std::size_t index);

/// A second palette, for charts beside those in which the colours stand for devices.
std::string_view precision_colour(std::size_t index);

inline constexpr std::string_view ink = "#1a2230";
inline constexpr std::string_view neutral = "#556072";

/// A dot of the colour, to stand before a name.
Html swatch(std::string_view colour);

/// The names, each beside its series_colour.
Html legend(const std::vector<std::string>& names);

}  // namespace scratchmark::report
