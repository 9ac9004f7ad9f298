#pragma once

#include <span>
#include <string>
#include <vector>

namespace cli {

struct Point {
  double x = 0;
  double y = 0;
};

/// An SVG chart with two logarithmic axes. It leaves out points that they cannot show, such as 0.
class Plot {
 public:
  struct Axis {
    std::string title;
    std::string unit{};
  };

  /// The axes span `extent`. Styles are CSS classes, and all text is escaped.
  Plot(const Axis& x, const Axis& y, std::span<const Point> extent);

  void line(std::span<const Point> points, std::string_view style);
  void dot(Point point, std::string_view style, std::string_view tip, double radius = 3);
  /// Beside the point, or nowhere if dots and other labels have taken the room.
  void label(Point point, std::string_view text);

  std::string svg(std::string_view kind, std::string_view description) const;

 private:
  Point to_pixels(Point point) const;

  Point low_;  ///< Of the axes, as logarithms.
  Point high_;
  std::vector<std::pair<Point, double>> taken_;  ///< Where each dot and label starts, and its width.
  std::string marks_;
};

}  // namespace cli
