#include "break_even.hpp"

#include <cmath>

namespace cli {

std::optional<Point> break_even(std::span<const Point> own, std::span<const Point> rival) {
  std::size_t first_win = own.size();
  while (first_win > 0 && own[first_win - 1].y < rival[first_win - 1].y) --first_win;
  if (first_win == own.size()) return std::nullopt;
  if (first_win == 0) return own.front();
  const Point before = own[first_win - 1];
  const Point after = own[first_win];
  const double behind = std::log(before.y / rival[first_win - 1].y);
  const double ahead = std::log(rival[first_win].y / after.y);
  const double part = behind / (behind + ahead);
  return Point{before.x * std::pow(after.x / before.x, part), before.y * std::pow(after.y / before.y, part)};
}

}  // namespace cli
