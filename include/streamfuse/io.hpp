// NumPy's .npy and .npz files. If saving fails, whatever was at the path is still there.
#pragma once

#include <streamfuse/array.hpp>
#include <string>

namespace streamfuse {

struct NamedArray {
  std::string name;
  Array array;
};

/// A mapped file is read as its elements are used, so it may be larger than memory. Writes to the array never
/// reach it. Nothing else may change or truncate it meanwhile, though sf::save may replace it.
enum class Mapping : std::uint8_t {
  if_large,  ///< Over a quarter of the memory that the process may use.
  if_possible,
  never,
};

/// A .npy file, or a .npz archive of one array, on the host. Archives and big-endian files are never mapped.
Array load(const std::string& path, Mapping mapping = Mapping::if_large);
/// One array of a .npz archive.
Array load(const std::string& path, const std::string& name);
std::vector<NamedArray> load_all(const std::string& path);

/// A .npy file, or, if the path ends in .npz, an archive that has it as "arr_0".
void save(const std::string& path, const Array& array);
void save(const std::string& path, const std::vector<NamedArray>& arrays, bool compress = false);

}  // namespace streamfuse
