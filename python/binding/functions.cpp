// Creation, elementwise functions, reductions and manipulation.
#include "casters.hpp"

namespace binding {

using namespace nb::literals;
using sf::Axes;
using sf::Device;
using sf::OptionalAxis;
using sf::OptionalType;
using sf::Shape;
using Arrays = std::vector<Array>;
using Index = std::int64_t;

namespace {

void bind_creation(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  for (const char* name : {"zeros", "empty"}) {
    define(
        module, name,
        [](const Shape& shape, const std::optional<sf::DType>& type, std::string_view /*order*/,
           Device where) {
          const sf::DeviceScope scope(where);
          return Created{sf::zeros(shape, type.value_or(sf::float64))};
        },
        "shape"_a, dtype, "order"_a = "C", nb::kw_only(), device,
        "Zeros, which take no memory until they are stored.");
  }
  define(
      module, "full",
      [](const Shape& shape, const Array& value, OptionalType type, Device where) {
        const sf::DeviceScope scope(where);
        return Created{sf::full(shape, value, type)};
      },
      "shape"_a, "fill_value"_a, dtype, nb::kw_only(), device, "The value, repeated.");
  define(
      module, "arange",
      [](const Array& start, const std::optional<Array>& stop, const Array& step, OptionalType type,
         Device where) {
        const sf::DeviceScope scope(where);
        return stop ? sf::arange(start, *stop, step, type) : sf::arange(0, start, step, type);
      },
      "start"_a, "stop"_a = nb::none(), "step"_a = 1, dtype, nb::kw_only(), device,
      "From start up to stop, by step.");
  define(
      module, "linspace",
      [](const Array& start, const Array& stop, Index count, bool endpoint, OptionalType type, Device where) {
        const sf::DeviceScope scope(where);
        return sf::linspace(start, stop, count, type, endpoint);
      },
      "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, nb::kw_only(), dtype, device,
      "Evenly spaced numbers.");
  define(
      module, "eye",
      [](Index rows, std::optional<Index> columns, const Array& diagonal, OptionalType type, Device where) {
        const sf::DeviceScope scope(where);
        return sf::eye(rows, columns, sf::minimum(diagonal, INT64_MAX).item<Index>(),
                       type.value_or(sf::float64));
      },
      "n_rows"_a, "n_cols"_a = nb::none(), "k"_a = 0, dtype, nb::kw_only(), device,
      "Ones on diagonal k, and zeros elsewhere.");
  define(module, "tril", sf::tril, "x"_a, "k"_a = 0, "Zeros above diagonal k.");
  define(module, "triu", sf::triu, "x"_a, "k"_a = 0, "Zeros below diagonal k.");
  define(module, "meshgrid", sf::meshgrid);
}

void bind_elementwise(nb::module_& module) {
#define UNARY(name) define(module, #name, static_cast<Array (*)(const Array&)>(sf::name));
#define BINARY(name) define(module, #name, static_cast<Array (*)(const Array&, const Array&)>(sf::name));
  STREAMFUSE_UNARY_FUNCTIONS(UNARY)
  STREAMFUSE_BINARY_FUNCTIONS(BINARY)
  define(
      module, "real", [](const Array& x) -> Array { return sf::real(x); }, "x"_a,
      "The real parts, as a view.");
  define(
      module, "imag", [](const Array& x) -> Array { return sf::imag(x); }, "x"_a,
      "The imaginary parts, as a view.");
  define(module, "where", sf::where);
  define(module, "clip", sf::clip, "x"_a, "min"_a.none(), "max"_a.none());
  define(module, "astype", sf::astype);
}

void bind_reductions(nb::module_& module) {
  const auto axis = "axis"_a.none();
  for (const auto& [name, function] : {named("sum", sf::sum), {"prod", sf::prod}}) {
    define(module, name, function, "x"_a, axis, "keepdims"_a, "dtype"_a.none());
  }
  using Plain = Array (*)(const Array&, const Axes&, bool);
  for (const auto& [name, function] : {std::pair<const char*, Plain>("min", sf::min),
                                       {"max", sf::max},
                                       {"all", sf::all},
                                       {"any", sf::any},
                                       {"mean", sf::mean},
                                       {"count_nonzero", sf::count_nonzero}}) {
    define(module, name, function, "x"_a, axis, "keepdims"_a);
  }
  for (const auto& [name, function] : {named("argmin", sf::argmin), {"argmax", sf::argmax}}) {
    define(module, name, function, "x"_a, axis, "keepdims"_a);
  }
  for (const auto& [name, function] : {named("var", sf::var), {"std", sf::stddev}}) {
    define(module, name, function, "x"_a, axis, "keepdims"_a, "correction"_a);
  }
  for (const auto& [name, function] :
       {named("cumulative_sum", sf::cumulative_sum), {"cumulative_prod", sf::cumulative_prod}}) {
    define(module, name, function, "x"_a, nb::kw_only(), "axis"_a = nb::none(), "dtype"_a = nb::none(),
           "include_initial"_a = false, "Running results along an axis.");
  }
  define(
      module, "diff",
      [](const Array& x, int order, int along, const std::optional<Array>& before,
         const std::optional<Array>& after) { return sf::diff(x, along, order, before, after); },
      "x"_a, "n"_a = 1, "axis"_a = -1, "prepend"_a = nb::none(), "append"_a = nb::none(),
      "Differences of neighbours, n times over.");
}

void bind_manipulation(nb::module_& module) {
  const auto all_axes = "axis"_a = nb::none();
  define(module, "broadcast_shapes", sf::broadcast_shapes);
  define(module, "broadcast_arrays", sf::broadcast_arrays);
  define(module, "broadcast_to", sf::broadcast_to, "x"_a, "shape"_a, "A read-only view with this shape.");
  define(module, "expand_dims", sf::expand_dims, "x"_a, "axis"_a = 0, "A view with new axes of extent 1.");
  define(module, "squeeze", sf::squeeze, "x"_a, all_axes, "A view without axes of extent 1.");
  define(module, "flip", sf::flip, "x"_a, all_axes, "A view with axes reversed.");
  define(module, "permute_dims", sf::permute_dims, "x"_a, "axes"_a = nb::none(),
         "A view with the axes in another order.");
  define(module, "moveaxis", sf::moveaxis, "x"_a, "source"_a, "destination"_a,
         "A view with some axes moved.");
  define(module, "matrix_transpose", sf::matrix_transpose, "x"_a, "A view with the last two axes exchanged.");
  define(module, "unstack", sf::unstack, "x"_a, nb::kw_only(), "axis"_a = 0,
         "A view for each index along an axis.");
  define(module, "reshape", sf::reshape, "x"_a, "shape"_a, nb::kw_only(), "copy"_a = nb::none(),
         "The elements in another shape; a view if it can be.");
  define(module, "copy", sf::copy, "x"_a, "New elements.");
  define(module, "concat", sf::concat, "arrays"_a, "axis"_a.none() = 0, "The arrays joined along an axis.");
  define(module, "stack", sf::stack, "arrays"_a, "axis"_a = 0, "The arrays joined along a new axis.");
  define(module, "tile", sf::tile, "x"_a, "repetitions"_a, "The whole array, repeated.");
  define(module, "repeat", sf::repeat, "x"_a, "repeats"_a, all_axes, "Each element, repeated.");
  define(
      module, "roll",
      [](const Array& x, const Shape& shifts, const Axes& axes) { return sf::roll(x, shifts, axes); }, "x"_a,
      "shift"_a, all_axes, "The elements moved along, with those that fall off put back at the start.");
  define(module, "pad",
         [](const Array& x, const std::vector<std::pair<Index, Index>>& pairs, std::string_view mode,
            const Array& value) {
           std::vector<sf::Padding> widths;
           widths.reserve(pairs.size());
           for (const auto& [before, after] : pairs) widths.push_back({before, after});
           return sf::pad(x, widths, mode, value);
         });
  define(module, "take", sf::take, "x"_a, "indices"_a, all_axes,
         "The elements at these indices along an axis.");
  define(module, "take_along_axis", sf::take_along_axis, "x"_a, "indices"_a, "axis"_a = -1,
         "The elements at each row's own indices.");
  define(module, "nonzero", sf::nonzero, "x"_a,
         "For each axis, the indices of the elements that are not zero.");
}

}  // namespace

void bind_functions(nb::module_& module) {
  bind_creation(module);
  bind_elementwise(module);
  bind_reductions(module);
  bind_manipulation(module);
}

}  // namespace binding
