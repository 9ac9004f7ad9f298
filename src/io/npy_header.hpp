// The header of a .npy file, as numpy.lib.format describes it.
#pragma once

#include <istream>
#include <streamfuse/array.hpp>
#include <string>
#include <vector>

namespace streamfuse::io {

struct NpyHeader {
  DType dtype;
  Shape shape;
  bool fortran_order = false;
  std::vector<Field> big_endian_fields;
  std::size_t size = 0;  ///< In bytes, up to the first element.
};

/// Leaves `file` at the first element.
NpyHeader read_npy_header(std::istream& file);

std::string format_npy_header(const DType& dtype, const Shape& shape);

/// Fields in rising order that do not overlap, which is all that a header can describe.
bool is_ordered(const DType& dtype);

}  // namespace streamfuse::io
