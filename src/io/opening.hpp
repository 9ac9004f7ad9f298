// Opening a file, and saying which file an error is about.
#pragma once

#include <fstream>
#include <string>

#include "base/fail.hpp"

namespace streamfuse::io {

std::ifstream open_file(const std::string& path);

auto about_file(std::string_view verb, const std::string& path, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    fail(error.kind() == ErrorKind::memory ? ErrorKind::memory : ErrorKind::file, "cannot {} '{}': {}", verb,
         path, error.what());
  }
}

}  // namespace streamfuse::io
