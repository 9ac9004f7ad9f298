// Reductions and scans over any axes.
#pragma once

#include <streamfuse/axes.hpp>
#include <streamfuse/creation.hpp>

namespace streamfuse {

/// `sf::sum(x, 1, sf::keepdims)` leaves the axis there, with extent 1.
inline constexpr bool keepdims = true;

/// Bools and integers accumulate in 64 bits, unless a type is given.
Array sum(const Array& x, const Axes& axes = {}, bool keep = false, OptionalType type = {});
Array prod(const Array& x, const Axes& axes = {}, bool keep = false, OptionalType type = {});
/// NaN if any element is. They throw for an empty axis.
Array min(const Array& x, const Axes& axes = {}, bool keep = false);
Array max(const Array& x, const Axes& axes = {}, bool keep = false);
/// The first position of that value.
Array argmin(const Array& x, OptionalAxis axis = {}, bool keep = false);
Array argmax(const Array& x, OptionalAxis axis = {}, bool keep = false);
Array all(const Array& x, const Axes& axes = {}, bool keep = false);
Array any(const Array& x, const Axes& axes = {}, bool keep = false);
Array count_nonzero(const Array& x, const Axes& axes = {}, bool keep = false);
Array mean(const Array& x, const Axes& axes = {}, bool keep = false);
/// The sum of squares is divided by the count less `correction`.
Array var(const Array& x, const Axes& axes = {}, bool keep = false, double correction = 0);
Array stddev(const Array& x, const Axes& axes = {}, bool keep = false, double correction = 0);

/// The axis may be left out for one dimension.
Array cumulative_sum(const Array& x, OptionalAxis axis = {}, OptionalType type = {},
                     bool include_initial = false);
Array cumulative_prod(const Array& x, OptionalAxis axis = {}, OptionalType type = {},
                      bool include_initial = false);
Array diff(const Array& x, int axis = -1, int order = 1, const std::optional<Array>& prepend = {},
           const std::optional<Array>& append = {});

}  // namespace streamfuse
