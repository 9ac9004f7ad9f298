#include "linalg/matrix.hpp"

#include <algorithm>
#include <cfloat>
#include <cstring>

namespace streamfuse::linalg {
namespace {

/// Calls `function` with the address of the real and imaginary parts, as floats or doubles.
template <class Function>
auto with_parts(Type type, const void* data, Function function) {
  return real_type(type) == float32 ? function(static_cast<const float*>(data))
                                    : function(static_cast<const double*>(data));
}

template <class Function>
auto with_parts(Type type, void* data, Function function) {
  return real_type(type) == float32 ? function(static_cast<float*>(data))
                                    : function(static_cast<double*>(data));
}

int part_count(Type type) { return is_complex(type) ? 2 : 1; }

/// In bands of lines, so that both sides stay in the cache.
template <std::size_t Bytes>
void transpose(std::byte* to, const std::byte* from, std::int64_t lines, std::int64_t length) {
  constexpr std::int64_t band = 16;
  for (std::int64_t first = 0; first < lines; first += band) {
    for (std::int64_t along = 0; along < length; ++along) {
      for (std::int64_t line = first; line < std::min(first + band, lines); ++line) {
        std::memcpy(to + (((along * lines) + line) * Bytes), from + (((line * length) + along) * Bytes),
                    Bytes);
      }
    }
  }
}

void transpose(Type type, void* to, const void* from, std::int64_t lines, std::int64_t length) {
  const auto sized = size_of(type) == 4 ? transpose<4> : size_of(type) == 8 ? transpose<8> : transpose<16>;
  sized(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), lines, length);
}

}  // namespace

// The spare line is for OpenBLAS's vector kernels, some of which read past the end.
Matrix::Matrix(Type type, int rows, int columns, Element value)
    : type_(type), rows_(rows), columns_(columns), lines_((size() * size_of(type) / sizeof(Line)) + 2) {
  if (value == 0.0) return;
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) set(row, column, value);
  }
}

Matrix Matrix::identity(Type type, int rows, int columns) {
  Matrix result(type, rows, columns);
  for (int index = 0; index < std::min(rows, columns); ++index) result.set(index, index, 1);
  return result;
}

Element Matrix::operator()(int row, int column) const {
  return with_parts(type_, data(), [&](const auto* parts) {
    parts += position(row, column) * part_count(type_);
    return Element(parts[0], is_complex(type_) ? parts[1] : 0);
  });
}

void Matrix::set(int row, int column, Element value) {
  with_parts(type_, data(), [&](auto* parts) {
    parts += position(row, column) * part_count(type_);
    parts[0] = value.real();
    if (is_complex(type_)) parts[1] = value.imag();
  });
}

void Matrix::read(const void* elements) { transpose(type_, data(), elements, rows_, columns_); }
void Matrix::write(void* elements) const { transpose(type_, elements, data(), columns_, rows_); }

Matrix Matrix::resized(int rows, int columns) const {
  Matrix result(type_, rows, columns);
  const std::size_t bytes = size_of(type_);
  for (int column = 0; column < std::min(columns, columns_); ++column) {
    std::memcpy(static_cast<std::byte*>(result.data()) + (result.position(0, column) * bytes),
                static_cast<const std::byte*>(data()) + (position(0, column) * bytes),
                std::min(rows, rows_) * bytes);
  }
  return result;
}

void Matrix::keep_triangle(bool upper) {
  for (int column = 0; column < columns_; ++column) {
    const int end = upper ? rows_ : std::min(column, rows_);
    for (int row = upper ? column + 1 : 0; row < end; ++row) set(row, column, 0);
  }
}

void Matrix::scale(double factor) {
  with_parts(type_, data(), [&](auto* parts) {
    for (auto& part : std::span(parts, size() * part_count(type_))) part *= factor;
  });
}

double Matrix::shrink() {
  const double most = real_type(type_) == float32 ? FLT_MAX : DBL_MAX;
  if (!is_complex(type_) || largest_part() <= most / 2) return 1;
  scale(0.5);
  return 2;
}

double Matrix::largest_part() const {
  return with_parts(type_, data(), [&](const auto* parts) {
    double largest = 0;
    for (const double part : std::span(parts, size() * part_count(type_))) {
      if (std::isnan(part)) return std::numeric_limits<double>::infinity();
      largest = std::max(largest, std::abs(part));
    }
    return largest;
  });
}

}  // namespace streamfuse::linalg
