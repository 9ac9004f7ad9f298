#include "io/opening.hpp"

#include <filesystem>

namespace streamfuse::io {

std::ifstream open_file(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) {
    fail(ErrorKind::file, "it is a pipe or a device; save it to a file first");
  }
  std::ignore = std::filesystem::file_size(path, error);
  if (error) fail(ErrorKind::file, "{}", error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(ErrorKind::file, "{}", std::generic_category().message(errno));
  return file;
}

}  // namespace streamfuse::io
