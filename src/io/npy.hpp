// One array's bytes in the .npy format, whether in a file or in an archive.
#pragma once

#include <istream>
#include <optional>

#include "array/state.hpp"

namespace streamfuse::io {

/// `size` is how many bytes the stream can have. Nothing is allocated for a header that promises more.
Array read_npy(std::istream& input, std::uint64_t size);

/// Nothing if the file cannot be mapped, or kernels could not use its elements as they lie.
std::optional<Array> map_npy(const std::string& path);

struct NpyBytes {
  explicit NpyBytes(const Array& array);

  std::string_view elements() const;

  detail::Dense dense;
  std::string header;
};

}  // namespace streamfuse::io
