#pragma once

#include <array>
#include <cstdint>
#include <streamfuse/array.hpp>
#include <utility>

namespace streamfuse {

/// Elements that a kernel can look up. An index outside the table makes the stream throw.
template <class T>
class Table {
 public:
  explicit Table(const Array& array)
      : elements_(detail::snapshot_of(array, dtype_of<T>())), shape_(array.shape()), size_(array.size()) {}

  /// One index for each dimension.
  template <detail::IntegerOperand... Index>
  Traced<T> operator()(Index... index) const {
    const std::array<detail::Scalar, sizeof...(Index)> indices{cast<std::int64_t>(index).scalar()...};
    detail::Leaves<T> fields;
    detail::look_up(elements_, indices, fields);
    return detail::unflatten<Traced<T>>(fields.data());
  }

  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return size_; }

 private:
  detail::Snapshot elements_;
  Shape shape_;
  std::int64_t size_;
};

/// Has the array's shape and, with no copy, its elements as they are now.
template <class T>
Table<T> table(const Array& array) {
  return Table<T>(array);
}

/// Copies the range, so later changes to it are not seen.
template <class T, detail::Range R>
Table<T> table(R&& range) {
  return Table<T>(asarray(range, Device()));
}

template <class T, detail::Range R>
Table<T> table(R&& range, const Shape& shape) {
  return Table<T>(asarray(range, Device()).reshape(shape));
}

}  // namespace streamfuse
