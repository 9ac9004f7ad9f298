// One matrix in host memory, as LAPACK wants it.
#pragma once

#include <array>
#include <complex>
#include <limits>
#include <streamfuse/dtype.hpp>

namespace streamfuse::linalg {

/// Holds an element of any of LAPACK's four types.
using Element = std::complex<double>;

inline constexpr Element not_a_number{std::numeric_limits<double>::quiet_NaN(),
                                      std::numeric_limits<double>::quiet_NaN()};

/// Column-major, of float32, float64 or their complex types. A vector is one column.
class Matrix {
 public:
  Matrix(Type type, int rows, int columns = 1, Element value = 0);
  static Matrix identity(Type type, int rows, int columns);

  Type type() const { return type_; }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  /// LAPACK refuses 0, even for an empty matrix.
  int leading() const { return std::max(rows_, 1); }
  bool is_empty() const { return rows_ == 0 || columns_ == 0; }
  void* data() { return lines_.data(); }
  const void* data() const { return lines_.data(); }

  Element operator()(int row, int column = 0) const;
  /// A real matrix takes the real part.
  void set(int row, int column, Element value);

  /// From and to row-major elements.
  void read(const void* elements);
  void write(void* elements) const;

  /// Its top left corner, padded with zeros.
  Matrix resized(int rows, int columns) const;
  /// Zeroes the other one.
  void keep_triangle(bool upper);
  void scale(double factor);
  /// LAPACK scales by the largest magnitude, which can overflow though both parts are finite. This divides
  /// the matrix so that it cannot, and returns the divisor.
  double shrink();
  /// The greatest magnitude of a real or imaginary part. Infinite if any is not finite.
  double largest_part() const;
  bool is_finite() const { return std::isfinite(largest_part()); }

 private:
  /// OpenBLAS rounds differently at different alignments, and a matrix must not depend on its place in a
  /// stack.
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::int64_t size() const { return std::int64_t{rows_} * columns_; }
  std::int64_t position(int row, int column) const { return row + (std::int64_t{column} * rows_); }

  Type type_;
  int rows_;
  int columns_;
  std::vector<Line> lines_;
};

}  // namespace streamfuse::linalg
