// Rearranging, joining and picking elements.
#pragma once

#include <streamfuse/array.hpp>
#include <streamfuse/axes.hpp>

namespace streamfuse {

// Views, which write through, unless they repeat elements.

Shape broadcast_shapes(const std::vector<Shape>& shapes);
Array broadcast_to(const Array& x, const Shape& shape);
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
Array expand_dims(const Array& x, const Axes& axes);
/// By default, all the axes of extent 1.
Array squeeze(const Array& x, const Axes& axes = {});
Array flip(const Array& x, const Axes& axes = {});
/// By default, reversed.
Array permute_dims(const Array& x, const Axes& order = {});
Array moveaxis(const Array& x, const Axes& source, const Axes& destination);
Array matrix_transpose(const Array& x);
std::vector<Array> unstack(const Array& x, int axis = 0);
/// With `copy` true it always gives new elements; with false it throws rather than do so.
Array reshape(const Array& x, const Shape& shape, std::optional<bool> copy = {});

// New elements.

Array copy(const Array& x);
Array concat(const std::vector<Array>& arrays, OptionalAxis axis = 0);
Array stack(const std::vector<Array>& arrays, int axis = 0);
Array tile(const Array& x, const Shape& repetitions);
/// `repeats` is one count, or one for each element along the axis.
Array repeat(const Array& x, const Array& repeats, OptionalAxis axis = {});
/// With no axes, the flattened elements roll.
Array roll(const Array& x, const Shape& shifts, const Axes& axes = {});
inline Array roll(const Array& x, std::int64_t shift, const Axes& axes = {}) {
  return roll(x, Shape{shift}, axes);
}

struct Padding {
  std::int64_t before;
  std::int64_t after;
};
/// One padding for all axes, or one for each. `mode` is "constant", "edge", "wrap", "reflect" or "symmetric".
Array pad(const Array& x, const std::vector<Padding>& widths, std::string_view mode = "constant",
          const Array& value = 0);

/// An index outside the axis throws at once. A negative one counts from the end.
Array take(const Array& x, const Array& indices, OptionalAxis axis = {});
Array take_along_axis(const Array& x, const Array& indices, int axis = -1);
/// For each axis, the indices of the elements that are not zero.
std::vector<Array> nonzero(const Array& x);

}  // namespace streamfuse
