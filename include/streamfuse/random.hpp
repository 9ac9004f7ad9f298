// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A number is a pure function of the seed, the
// draw and its index, made with exact operations only: it fuses, and is the same on every device.
#pragma once

#include <streamfuse/array.hpp>

namespace streamfuse {

/// One draw's numbers by index, for use inside a kernel.
class Draw {
 public:
  Draw(std::uint64_t seed, std::uint64_t number) : seed_(seed), number_(number) {}

  /// Philox's output for the counter (index, number) and the key `seed`, low words first.
  std::array<Var<std::uint32_t>, 4> bits(Var<std::int64_t> index) const;
  /// From 0 up to but not including 1.
  template <std::floating_point T>
  Var<T> uniform(Var<std::int64_t> index) const;
  template <std::floating_point T>
  Var<T> normal(Var<std::int64_t> index) const;
  /// From `low` up to but not including `high`.
  Var<std::int64_t> integer(Var<std::int64_t> index, Var<std::int64_t> low, Var<std::int64_t> high) const;

 private:
  std::uint64_t seed_;
  std::uint64_t number_;
};

/// Each call takes the next draw, and an array's elements have its indices in row-major order.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  Draw draw() { return {seed_, draws_++}; }
  /// The type is float32 or float64.
  Array uniform(const Shape& shape, Type type = float64);
  Array normal(const Shape& shape, Type type = float64);
  Array integers(std::int64_t low, std::int64_t high, const Shape& shape, Type type = int64);

 private:
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace streamfuse
