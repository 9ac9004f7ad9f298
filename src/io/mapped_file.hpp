#pragma once

#include <span>
#include <string>

namespace streamfuse::io {

/// A whole file in memory that is private: a page is copied when it is first written.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  /// Empty if the system would not map it.
  std::span<char> bytes() const { return bytes_; }
  /// False where the system wants room for a copy of every page, and has none.
  bool is_writable() const { return is_writable_; }

 private:
  std::span<char> bytes_;
  bool is_writable_ = false;
};

}  // namespace streamfuse::io
