// Sliding windows, and the sums over them.
#include "algorithms/elements.hpp"
#include "array/folds.hpp"

namespace streamfuse {

using namespace detail;

namespace {

/// The two with one dimension and one type.
std::pair<Array, Array> signals_of(const Array& a, const Array& v, std::string_view name) {
  const Type type = promote(std::array{a, v}, name);
  const auto signal = [&](const Array& x) {
    const Array line = as_type(x.ndim() == 0 ? x.reshape({1}) : x, type);
    if (length_of(line, name) == 0) {
      fail(ErrorKind::value, "{}: each array needs an element, but the shapes are {} and {}", name,
           format_shape(a.shape()), format_shape(v.shape()));
    }
    return line;
  };
  return {signal(a), signal(v)};
}

Padding padding_for(std::string_view mode, std::int64_t taps, std::string_view name) {
  if (mode == "full") return {taps - 1, taps - 1};
  if (mode == "same") return {taps / 2, (taps - 1) / 2};
  if (mode == "valid") return {0, 0};
  fail(ErrorKind::value, "{}: there is no mode '{}'; choose from full, same, valid", name, mode);
}

/// The dot product of the taps with each window of the signal, which is no shorter.
Array slide(const Array& signal, const Array& taps, std::string_view mode, std::string_view name) {
  const Type type = signal.dtype().type();
  const Type wide = accumulator_of(type);
  const DeviceScope scope(common_device(std::array{signal, taps}, name));
  const Padding padding = padding_for(mode, taps.size(), name);
  const bool is_padded = padding.before > 0;
  // With both stored, and neither pinned, nothing makes the planner store the products.
  const Array windows =
      sliding_window_view(stored(is_padded ? pad(signal, {padding}) : signal), {taps.size()});
  Array products = as_type(windows, wide) * as_type(stored(taps), wide);
  if (is_padded && is_float(real_type(type)) && !all(isfinite(taps)).item<bool>()) {
    // The padding must add nothing, and zero times such a tap is NaN.
    const Array inside = pad(ones(signal.shape(), boolean), {padding}, "constant", false);
    products = where(sliding_window_view(inside, {taps.size()}), products, 0);
  }
  return as_type(sum(products, 1, false, wide), type);
}

Array conjugate(const Array& x) { return is_complex(x.dtype().type()) ? conj(x) : x; }

}  // namespace

Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes) {
  constexpr std::string_view name = "sliding_window_view";
  const std::size_t count = axes.list ? axes.list->size() : x.ndim();
  if (window.size() != count) {
    fail(ErrorKind::value, "{}: the window {} does not suit {} axes; give one extent for each", name,
         format_shape(window), count);
  }
  Layout layout = layout_of(x);
  for (int index = 0; index < std::ssize(window); ++index) {
    const int axis = normalize_axis(axes.list ? (*axes.list)[index] : index, x.ndim(), name);
    if (window[index] < 0 || window[index] > layout.shape[axis]) {
      fail(ErrorKind::value, "{}: a window's extent must be from 0 to its axis's, {}, but is {}", name,
           layout.shape[axis], window[index]);
    }
    layout.shape[axis] -= window[index] - 1;
    layout.add_axis(window[index], layout.strides[axis]);
  }
  // It throws if there are too many elements.
  element_count(layout.shape);
  return with_layout(x, layout);
}

Array convolve(const Array& a, const Array& v, std::string_view mode) {
  auto [signal, taps] = signals_of(a, v, "convolve");
  if (signal.size() < taps.size()) std::swap(signal, taps);
  return slide(signal, flip(taps), mode, "convolve");
}

Array correlate(const Array& a, const Array& v, std::string_view mode) {
  const auto [first, second] = signals_of(a, v, "correlate");
  return first.size() >= second.size() ? slide(first, conjugate(second), mode, "correlate")
                                       : flip(slide(conjugate(second), first, mode, "correlate"));
}

}  // namespace streamfuse
