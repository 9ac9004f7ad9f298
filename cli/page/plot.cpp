#include "plot.hpp"

#include <algorithm>
#include <cmath>

#include "escape.hpp"
#include "units.hpp"

namespace cli {

namespace {

// As wide as a phone, so that the text keeps its size there.
constexpr double width = 360;
constexpr double height = 270;
constexpr double left = 58;
constexpr double right = width - 14;
constexpr double top = 26;
constexpr double bottom = height - 40;

bool can_show(Point point) { return point.x > 0 && point.y > 0 && std::isfinite(point.x + point.y); }

/// The powers of ten between two logarithms, thinned to what has room.
std::vector<double> ticks(double low, double high) {
  const int step = static_cast<int>(std::ceil((high - low) / 7));
  std::vector<double> values;
  for (int power = static_cast<int>(std::ceil(low)); power <= high; power += step) {
    values.push_back(std::pow(10, power));
  }
  return values;
}

std::string tick_text(double value, const Plot::Axis& axis) {
  return axis.unit.empty() && value < 1 ? fmt::format("{:g}", value) : with_prefix(value, axis.unit);
}

std::string text_at(Point pixels, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", pixels.x, pixels.y, anchor,
                     escape(text));
}

}  // namespace

Plot::Plot(const Axis& x, const Axis& y, std::span<const Point> extent) {
  std::vector<Point> shown;
  std::ranges::copy_if(extent, std::back_inserter(shown), can_show);
  if (shown.empty()) shown.push_back({1, 1});
  const auto span_axis = [&](double Point::* part) {
    const auto [least, most] = std::ranges::minmax(shown, {}, part);
    // Over a decade in all, so that there is a tick.
    const double margin = std::max(0.15, 0.55 - (std::log10(most.*part / least.*part) / 2));
    low_.*part = std::log10(least.*part) - margin;
    high_.*part = std::log10(most.*part) + margin;
  };
  span_axis(&Point::x);
  span_axis(&Point::y);

  for (const double tick : ticks(low_.x, high_.x)) {
    const double at = to_pixels({tick, 1}).x;
    marks_ += fmt::format(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", at, top, bottom);
    marks_ += text_at({at, bottom + 16}, "middle", tick_text(tick, x));
  }
  for (const double tick : ticks(low_.y, high_.y)) {
    const double at = to_pixels({1, tick}).y;
    marks_ += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, at, right);
    marks_ += text_at({left - 6, at + 4}, "end", tick_text(tick, y));
  }
  marks_ += fmt::format(R"(<path class="axes" d="M{} {}V{}H{}"/>)", left, top, bottom, right);
  marks_ += text_at({(left + right) / 2, height - 5}, "middle", x.title);
  marks_ += text_at({0, 13}, "start", y.title);
}

Point Plot::to_pixels(Point point) const {
  return {std::lerp(left, right, (std::log10(point.x) - low_.x) / (high_.x - low_.x)),
          std::lerp(bottom, top, (std::log10(point.y) - low_.y) / (high_.y - low_.y))};
}

void Plot::line(std::span<const Point> points, std::string_view style) {
  std::string path;
  for (const Point point : points) {
    if (can_show(point)) path += fmt::format("{:.1f},{:.1f} ", to_pixels(point).x, to_pixels(point).y);
  }
  marks_ += fmt::format(R"(<polyline class="{}" points="{}"/>)", style, path);
}

void Plot::dot(Point point, std::string_view style, std::string_view tip, double radius) {
  if (!can_show(point)) return;
  const Point at = to_pixels(point);
  taken_.push_back({{at.x - radius, at.y}, 2 * radius});
  marks_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                        style, at.x, at.y, radius, escape(tip));
}

void Plot::label(Point point, std::string_view text) {
  if (!can_show(point)) return;
  constexpr double line_height = 9.5;
  const double length = 6.5 * static_cast<double>(text.size());
  const Point at = to_pixels(point);
  for (const double start : {at.x + 8, at.x - 8 - length}) {
    const bool collides = std::ranges::any_of(taken_, [&](const auto& other) {
      const auto& [place, other_length] = other;
      return std::abs(place.y - at.y) < line_height && start < place.x + other_length &&
             place.x < start + length;
    });
    if (collides || start < left || start + length > width) continue;
    taken_.push_back({{start, at.y}, length});
    marks_ += start > at.x ? text_at({start, at.y + 4}, "start", text)
                           : text_at({start + length, at.y + 4}, "end", text);
    return;
  }
}

std::string Plot::svg(std::string_view kind, std::string_view description) const {
  return fmt::format(R"(<svg class="{}" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", kind,
                     width, height, escape(description), marks_);
}

}  // namespace cli
