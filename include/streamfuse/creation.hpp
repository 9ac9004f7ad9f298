// New arrays, on the default device. They take no memory until something stores them.
#pragma once

#include <limits>
#include <numbers>
#include <streamfuse/array.hpp>
#include <streamfuse/detail/kernel.hpp>

namespace streamfuse {

inline constexpr double e = std::numbers::e;
inline constexpr double pi = std::numbers::pi;
inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// By default, a type that follows from the other arguments: int64 or float64 for C++ numbers.
using OptionalType = std::optional<Type>;

Array zeros(const Shape& shape, const DType& dtype = float64);
Array ones(const Shape& shape, Type type = float64);
/// The same as zeros: memory that held other results is never handed out.
Array empty(const Shape& shape, const DType& dtype = float64);
Array full(const Shape& shape, const Array& value, OptionalType type = {});

/// These are on the device of `x`.
Array zeros_like(const Array& x, OptionalType type = {});
Array ones_like(const Array& x, OptionalType type = {});
Array empty_like(const Array& x, OptionalType type = {});
Array full_like(const Array& x, const Array& value, OptionalType type = {});

Array arange(const Array& stop, OptionalType type = {});
Array arange(const Array& start, const Array& stop, const Array& step = 1, OptionalType type = {});
Array linspace(const Array& start, const Array& stop, std::int64_t count, OptionalType type = {},
               bool endpoint = true);
Array eye(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t diagonal = 0,
          Type type = float64);
Array tril(const Array& x, std::int64_t diagonal = 0);
Array triu(const Array& x, std::int64_t diagonal = 0);
/// `indexing` is "xy" or "ij".
std::vector<Array> meshgrid(const std::vector<Array>& arrays, std::string_view indexing = "xy");

namespace detail {

Array tabulate(std::span<const std::int64_t> shape, const Closure& function, const DType& dtype);

/// Adds index parameters until there is one for each axis.
template <std::size_t Rank, class... Indices, class F>
Array tabulate_kernel(std::span<const std::int64_t> shape, F& function) {
  if constexpr (sizeof...(Indices) < Rank) {
    return tabulate_kernel<Rank, std::int64_t, Indices...>(shape, function);
  } else {
    using Result = ElementOf<std::invoke_result_t<F&, Var<Indices>&...>>;
    return tabulate(shape, trace<Result, Indices...>([&](auto&... indices) { return function(indices...); }),
                    dtype_of<Result>());
  }
}

}  // namespace detail

/// The elements `function(i, j, ...)`, for a kernel of one int64 index for each axis:
/// `sf::tabulate({rows, columns}, [&](auto i, auto j) { return grid(i, j + 1) - grid(i, j); })`
template <std::size_t Rank, class F>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): it counts the braces' items
Array tabulate(const std::int64_t (&shape)[Rank], F&& function) {
  return detail::tabulate_kernel<Rank>(shape, function);
}

}  // namespace streamfuse
