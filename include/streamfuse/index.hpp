// What goes between an array's parentheses: `grid(sf::slice(1, -1), sf::_)` is NumPy's `grid[1:-1, :]`.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <streamfuse/detail/shared.hpp>

namespace streamfuse {

class Array;

namespace detail {
struct ArrayState;
}

struct Open {};
/// A whole axis, or the open end of a slice.
inline constexpr Open _;

struct NewAxis {};
inline constexpr NewAxis newaxis;

struct Ellipsis {};
inline constexpr Ellipsis ellipsis;

struct SliceEnd {
  constexpr SliceEnd(Open /*open*/) {}
  constexpr SliceEnd(std::integral auto index) : position(static_cast<std::int64_t>(index)) {}

  std::optional<std::int64_t> position;
};

struct Slice {
  SliceEnd start = _;
  SliceEnd stop = _;
  std::int64_t step = 1;
};

/// Python's start:stop:step.
constexpr Slice slice(SliceEnd start, SliceEnd stop, std::int64_t step = 1) { return {start, stop, step}; }

struct Index {
  enum class Kind : std::uint8_t { integer, slice, new_axis, ellipsis, array };

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Index(T index)
      : kind(Kind::integer),
        position(std::in_range<std::int64_t>(+index) ? static_cast<std::int64_t>(index) : INT64_MAX) {}
  Index(Slice slice) : range(slice) {}
  Index(Open /*all*/) {}
  Index(NewAxis /*axis*/) : kind(Kind::new_axis) {}
  Index(Ellipsis /*rest*/) : kind(Kind::ellipsis) {}
  /// Of integers or of bools.
  Index(const Array& indices);

  Kind kind = Kind::slice;
  std::int64_t position = 0;
  Slice range;
  detail::Shared<detail::ArrayState> array;
};

}  // namespace streamfuse
