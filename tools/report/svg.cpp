#include "tools/report/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/units.hpp"
#include "tools/cli/xml.hpp"

namespace scratchmark::report {
namespace {

std::string end_of_shape(std::string_view tag, std::string_view tip) {
  return tip.empty() ? "/>" : fmt::format("><title>{}</title></{}>", xml_text(tip), tag);
}

/// The smallest of 1, 2, 5, 10 and so on that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

void Canvas::line(Point from, Point to, const char* style) {
  shapes_ += fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, from.x, from.y, to.x, to.y);
}

void Canvas::stroke(Point from, Point to, std::string_view colour, const char* style, std::string_view tip) {
  shapes_ += fmt::format(R"(<path class="{}" stroke="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"{})", style, colour, from.x,
                         from.y, to.x, to.y, end_of_shape("path", tip));
}

void Canvas::path(const std::vector<Point>& points, std::string_view colour, const char* style) {
  shapes_ += fmt::format(R"(<polyline class="{}" stroke="{}" points=")", style, colour);
  for (const Point& point : points) shapes_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  shapes_ += R"("/>)";
}

void Canvas::dot(Point centre, double radius, std::string_view colour, std::string_view tip, const char* style) {
  shapes_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"{})", style, centre.x, centre.y,
                         radius, colour, end_of_shape("circle", tip));
}

void Canvas::ring(Point centre, double radius, std::string_view colour, std::string_view tip) {
  shapes_ += fmt::format(R"(<circle class="ring" cx="{:.1f}" cy="{:.1f}" r="{}" stroke="{}"{})", centre.x, centre.y,
                         radius, colour, end_of_shape("circle", tip));
}

void Canvas::diamond(Point centre, double radius, std::string_view tip) {
  shapes_ += fmt::format(R"(<path class="diamond" d="M{0:.1f} {1:.1f}m0 -{2}l{2} {2}l-{2} {2}l-{2} -{2}z"{3})",
                         centre.x, centre.y, radius, end_of_shape("path", tip));
}

void Canvas::box(Point corner, Point size, std::string_view colour, std::string_view tip) {
  shapes_ += fmt::format(R"(<rect x="{:.2f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" fill="{}"{})", corner.x,
                         corner.y, std::max(size.x, 0.0), size.y, colour, end_of_shape("rect", tip));
}

void Canvas::cells(Point corner, double side, const std::vector<CellRun>& runs, std::string_view colour) {
  // Each run is a line as thick as a cell.
  shapes_ +=
      fmt::format(R"svg(<path class="cells" stroke="{}" transform="translate({:.2f} {:.2f}) scale({:.4f})" d=")svg",
                  colour, corner.x, corner.y + (side / 2), side);
  for (const auto& [column, row, length] : runs) shapes_ += fmt::format("M{} {}h{}", column, row, length);
  shapes_ += R"("/>)";
}

void Canvas::text(Point at, std::string_view words, const char* style) {
  shapes_ += fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, at.x, at.y, xml_text(words));
}

void Canvas::label(Point at, std::string_view words, std::string_view colour, const char* style, double degrees) {
  shapes_ += fmt::format(
      R"svg(<text class="{}" style="fill:{}" transform="translate({:.1f} {:.1f}) rotate({:.1f})">{}</text>)svg", style,
      colour, at.x, at.y, degrees, xml_text(words));
}

Html Canvas::finish(std::string_view description) const {
  return {fmt::format(R"(<svg viewBox="0 0 {:g} {:g}" role="img" aria-label="{}">{}</svg>)", width_, height_,
                      xml_text(description), shapes_)};
}

Scale::Scale(Quantity quantity, double lowest, double highest, double start, double end, double max_ticks)
    : quantity_{quantity}, lowest_{linear(lowest)}, highest_{linear(highest)}, start_{start}, end_{end} {
  // Widen a range that is too narrow for floating-point steps.
  if (!(highest_ - lowest_ > 1e-9 * std::abs(highest_))) highest_ = lowest_ + std::max(1.0, std::abs(lowest_) / 10);
  const double least = (highest_ - lowest_) / max_ticks;
  double step = is_logarithmic() ? std::ceil(least) : round_step(least);
  if (quantity == Quantity::whole_number) step = std::max(step, 1.0);
  if (!is_logarithmic() && quantity != Quantity::whole_number) {
    lowest_ = std::floor(lowest_ / step) * step;
    highest_ = std::ceil(highest_ / step) * step;
  }
  const double first = is_logarithmic() ? std::ceil(lowest_) : std::ceil((lowest_ / step) - 1e-6) * step;
  for (int tick = 0; tick <= 2 * max_ticks && first + (tick * step) <= highest_ + (step / 1000); ++tick) {
    const double value = first + (tick * step);
    ticks_.push_back(is_logarithmic() ? std::pow(quantity == Quantity::decades ? 10 : 2, value)
                                      : std::round(value / step) * step);
  }
}

double Scale::linear(double value) const {
  constexpr double bound = 1e30;
  if (quantity_ == Quantity::decades) return std::log10(std::clamp(value, 1 / bound, bound));
  if (is_logarithmic()) return std::log2(std::clamp(value, 1.0, static_cast<double>(max_size)));
  return std::clamp(value, -bound, bound);
}

double Scale::position(double value) const {
  return start_ + ((end_ - start_) * std::clamp((linear(value) - lowest_) / (highest_ - lowest_), 0.0, 1.0));
}

std::string Scale::label(double value) const {
  if (quantity_ == Quantity::size)
    return format_rounded_size(static_cast<std::uint64_t>(std::llround(std::exp2(linear(value)))));
  if (value == 0) return "0";
  if (quantity_ == Quantity::percent_change) return fmt::format("{:+.3g}%", value);
  return value >= 100 ? figure_text(value) : fmt::format("{:.3g}", value);
}

std::string_view series_colour(std::size_t index) {
  constexpr std::array<std::string_view, 8> colours{"#1c64b8", "#e08214", "#12917a", "#b0519b",
                                                    "#58b0e0", "#c0442a", "#6b7280", "#a89a1c"};
  return colours.at(index % colours.size());
}

std::string_view precision_colour(std::size_t index) {
  constexpr std::array<std::string_view, 8> colours{"#3b2f8f", "#0b7f9e", "#6b7280", "#3d8b2f",
                                                    "#a87a00", "#c8402a", "#b0359b", "#7a4a21"};
  return colours.at(index % colours.size());
}

Html swatch(std::string_view colour) {
  Canvas canvas{10, 10};
  canvas.dot({5, 5}, 5, colour, "");
  return element("span.swatch", canvas.finish(""));
}

Html legend(const std::vector<std::string>& names) {
  Html items;
  for (std::size_t index = 0; index < names.size(); ++index)
    items += element("li", swatch(series_colour(index)) + element("span", names[index]));
  return element("ul.legend", items);
}

}  // namespace scratchmark::report
