// NumPy's .npy and .npz files. If saving fails, whatever was at the path is still there.
#pragma once

#include <streamfuse/array.hpp>
#include <string>

namespace streamfuse {

struct NamedArray {
  std::string name;
  Array array;
};

/// A .npy file, or a .npz archive of one array, into host memory.
Array load(const std::string& path);
/// One array of a .npz archive.
Array load(const std::string& path, const std::string& name);
std::vector<NamedArray> load_all(const std::string& path);

/// A .npy file, or, if the path ends in .npz, an archive that has it as "arr_0".
void save(const std::string& path, const Array& array);
void save(const std::string& path, const std::vector<NamedArray>& arrays, bool compress = false);

}  // namespace streamfuse
