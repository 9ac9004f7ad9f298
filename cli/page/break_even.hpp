#pragma once

#include <optional>

#include "plot.hpp"

namespace cli {

/// Where `own` falls below `rival` for good, between the straight lines of a logarithmic chart. Both
/// have the same rising sizes. It is the first point if `own` is always below, and nothing if it ends above.
std::optional<Point> break_even(std::span<const Point> own, std::span<const Point> rival);

}  // namespace cli
