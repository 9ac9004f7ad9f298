// The public transforms: their arguments, types and norms.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/folds.hpp"
#include "fft/transform.hpp"

namespace streamfuse::fft {

using namespace detail;

namespace {

/// Which side of a transform is real, if one is.
enum class Real : std::uint8_t { neither, input, output };

struct Operation {
  std::string_view name;
  Direction direction;
  Real real = Real::neither;
};

struct Step {
  int axis;
  std::int64_t length;
};

double scale_for(const Operation& operation, std::string_view norm, std::int64_t length) {
  if (norm == "ortho") return 1 / std::sqrt(static_cast<double>(length));
  if (norm != "backward" && norm != "forward") {
    fail(ErrorKind::value, "{}: there is no norm '{}'; choose from backward, ortho, forward", operation.name,
         norm);
  }
  const bool divides = (norm == "forward") == (operation.direction == Direction::forward);
  return divides ? 1 / static_cast<double>(length) : 1;
}

/// With none named, the last `count`. They keep their order, and may repeat.
std::vector<int> axes_of(const Array& x, const Axes& axes, std::size_t count, std::string_view name) {
  std::vector<int> list(count);
  std::iota(list.begin(), list.end(), -static_cast<int>(count));
  if (axes.list) list = *axes.list;
  for (int& axis : list) axis = normalize_axis(axis, x.ndim(), name);
  return list;
}

std::vector<Step> steps_of(const Operation& operation, const Array& x, const std::optional<Shape>& lengths,
                           const Axes& axes) {
  const std::vector<int> list = axes_of(x, axes, lengths ? lengths->size() : x.ndim(), operation.name);
  if (lengths && lengths->size() != list.size()) {
    fail(ErrorKind::value, "{}: {} lengths do not suit {} axes; give one for each", operation.name,
         lengths->size(), list.size());
  }
  if (list.empty() && operation.real != Real::neither) {
    fail(ErrorKind::value, "{}: it needs an axis to halve, but has none; name at least one", operation.name);
  }
  std::vector<Step> steps;
  for (const int axis : list) {
    const std::int64_t extent = x.shape()[axis];
    const bool is_doubled = operation.real == Real::output && steps.size() + 1 == list.size();
    const std::int64_t asked = lengths ? (*lengths)[steps.size()] : is_doubled ? 2 * (extent - 1) : extent;
    steps.push_back({axis, asked == -1 ? extent : asked});
  }
  return steps;
}

void check_length(std::int64_t length, std::string_view name) {
  if (length < 1) {
    fail(ErrorKind::value, "{}: it needs at least one point, but the length is {}; give a positive one", name,
         length);
  }
}

/// One axis. `real` says what this step does, which is not what the whole operation does.
Array take_step(const Array& x, const Step& step, Direction direction, Real real, double scale) {
  const auto [axis, length] = step;
  const Type type = complex_type(x.dtype().type());
  const std::int64_t half = (length / 2) + 1;
  if (x.size() == 0) {
    Shape shape = x.shape();
    shape[axis] = real == Real::input ? half : length;
    const DeviceScope scope(common_device({&x, 1}, "fft"));
    return zeros(shape, real == Real::output ? real_type(type) : type);
  }
  if (real == Real::input) return transform_from_real(resized(x, axis, length), axis, scale);
  if (real == Real::output) {
    return transform_to_real(resized(as_type(x, type), axis, half), axis, length, scale);
  }
  return transform(resized(as_type(x, type), axis, length), axis, direction, scale);
}

Array perform(const Operation& operation, const Array& x, std::vector<Step> steps, std::string_view norm) {
  Array result = as_inexact(x, operation.name);
  if (operation.real == Real::input && is_complex(result.dtype().type())) {
    fail(ErrorKind::type, "{}: it takes real numbers, not {}; take sf::real, or use a complex transform",
         operation.name, x.dtype().name());
  }
  scale_for(operation, norm, 1);
  for (const Step& step : steps) check_length(step.length, operation.name);
  if (steps.empty()) return astype(result, complex_type(result.dtype().type()));

  // The last axis is the halved one, so it comes first on the way from real numbers, and last on the way
  // back.
  if (operation.real != Real::output) std::ranges::reverse(steps);
  const Step* halved = operation.real == Real::output ? &steps.back() : &steps.front();
  for (const Step& step : steps) {
    result = take_step(result, step, operation.direction, &step == halved ? operation.real : Real::neither,
                       scale_for(operation, norm, step.length));
  }
  return result;
}

Array on_axes(const Operation& operation, const Array& x, const std::optional<Shape>& lengths,
              const Axes& axes, std::string_view norm) {
  return perform(operation, x, steps_of(operation, x, lengths, axes), norm);
}

Array on_axis(const Operation& operation, const Array& x, std::optional<std::int64_t> n, int axis,
              std::string_view norm) {
  if (n) check_length(*n, operation.name);
  return on_axes(operation, x, n ? std::optional(Shape{*n}) : std::nullopt, axis, norm);
}

/// `cycles` in the whole signal, as cycles for each unit of the spacing.
Array frequencies(const Array& cycles, std::int64_t n, double spacing, Type type, std::string_view name) {
  if (!is_float(type)) {
    fail(ErrorKind::type, "{}: frequencies are real floats, not {}; ask for float32 or float64", name,
         name_of(type));
  }
  if (spacing == 0) fail(ErrorKind::value, "{}: the spacing cannot be 0; give the step between points", name);
  return as_type(as_type(cycles, accumulator_of(type)) * (1 / (static_cast<double>(n) * spacing)), type);
}

Array shifted(const Array& x, const Axes& axes, int sign, std::string_view name) {
  const std::vector<int> list = axes_of(x, axes, x.ndim(), name);
  Shape shifts;
  for (const int axis : list) shifts.push_back(sign * (x.shape()[axis] / 2));
  return roll(x, shifts, list);
}

}  // namespace

Array fft(const Array& x, std::optional<std::int64_t> n, int axis, std::string_view norm) {
  return on_axis({"fft", Direction::forward}, x, n, axis, norm);
}

Array ifft(const Array& x, std::optional<std::int64_t> n, int axis, std::string_view norm) {
  return on_axis({"ifft", Direction::inverse}, x, n, axis, norm);
}

Array rfft(const Array& x, std::optional<std::int64_t> n, int axis, std::string_view norm) {
  return on_axis({"rfft", Direction::forward, Real::input}, x, n, axis, norm);
}

Array irfft(const Array& x, std::optional<std::int64_t> n, int axis, std::string_view norm) {
  return on_axis({"irfft", Direction::inverse, Real::output}, x, n, axis, norm);
}

// A real step has only one direction, so these two conjugate its complex side. Theirs decides just the norm.

Array hfft(const Array& x, std::optional<std::int64_t> n, int axis, std::string_view norm) {
  return on_axis({"hfft", Direction::forward, Real::output}, conj(as_inexact(x, "hfft")), n, axis, norm);
}

Array ihfft(const Array& x, std::optional<std::int64_t> n, int axis, std::string_view norm) {
  return conj(on_axis({"ihfft", Direction::inverse, Real::input}, x, n, axis, norm));
}

Array fftn(const Array& x, const std::optional<Shape>& lengths, const Axes& axes, std::string_view norm) {
  return on_axes({"fftn", Direction::forward}, x, lengths, axes, norm);
}

Array ifftn(const Array& x, const std::optional<Shape>& lengths, const Axes& axes, std::string_view norm) {
  return on_axes({"ifftn", Direction::inverse}, x, lengths, axes, norm);
}

Array rfftn(const Array& x, const std::optional<Shape>& lengths, const Axes& axes, std::string_view norm) {
  return on_axes({"rfftn", Direction::forward, Real::input}, x, lengths, axes, norm);
}

Array irfftn(const Array& x, const std::optional<Shape>& lengths, const Axes& axes, std::string_view norm) {
  return on_axes({"irfftn", Direction::inverse, Real::output}, x, lengths, axes, norm);
}

Array fftfreq(std::int64_t n, double spacing, Type type) {
  check_length(n, "fftfreq");
  const Array term = positions(Extents{n});
  return frequencies(where(term < n - (n / 2), term, term - n), n, spacing, type, "fftfreq");
}

Array rfftfreq(std::int64_t n, double spacing, Type type) {
  check_length(n, "rfftfreq");
  return frequencies(positions(Extents{(n / 2) + 1}), n, spacing, type, "rfftfreq");
}

Array fftshift(const Array& x, const Axes& axes) { return shifted(x, axes, 1, "fftshift"); }
Array ifftshift(const Array& x, const Axes& axes) { return shifted(x, axes, -1, "ifftshift"); }

}  // namespace streamfuse::fft
