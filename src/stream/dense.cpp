#include "stream/dense.hpp"

#include <algorithm>

namespace streamfuse::detail {

void read_element(const Dense& array, std::span<const Scalar> indices, std::span<Scalar> fields) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const auto index = from_bits<std::int64_t>(indices[axis].bits);
    const std::int64_t extent = array.shape[axis];
    if (index < 0 || index >= extent) ir::raise_fault(ir::FaultKind::bad_index, index, extent);
    position = (position * extent) + index;
  }
  const char* element = static_cast<char*>(array.data->on_host()) + (position * array.dtype.itemsize());
  std::ranges::transform(array.dtype.fields(), fields.begin(), [&](const Field& field) {
    return Scalar{ir::load_word(element + field.offset, {field.type, 1}, 0, 0), 0, field.type};
  });
}

}  // namespace streamfuse::detail
