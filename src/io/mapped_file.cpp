#include "io/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace streamfuse::io {

MappedFile::MappedFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  // Without MAP_NORESERVE, Linux refuses to make more writable than it has memory and swap for.
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_NORESERVE, file, 0);
  close(file);
  if (start == MAP_FAILED) return;
  bytes_ = {static_cast<char*>(start), size};
  is_writable_ = mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace streamfuse::io
