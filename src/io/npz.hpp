// .npz archives: zip files of .npy files.
#pragma once

#include <zip.h>

#include <memory>
#include <streamfuse/io.hpp>

namespace streamfuse::io {

class Archive {
 public:
  explicit Archive(const std::string& path);

  /// In order, and without ".npy".
  const std::vector<std::string>& names() const { return names_; }
  Array read(std::size_t index) const;

 private:
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
  std::uint64_t file_size_;
  std::vector<std::string> names_;
};

void write_archive(const std::string& path, const std::vector<NamedArray>& arrays, bool compress);

}  // namespace streamfuse::io
