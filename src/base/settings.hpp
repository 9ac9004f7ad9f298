#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace streamfuse {

/// The STREAMFUSE_* environment variables, which docs/devices.md describes.
struct Settings {
  std::string device;
  std::optional<std::int64_t> threads;
  std::string cache_dir;  ///< Empty if there is nowhere to keep a cache.
  std::optional<std::int64_t> memory_limit;
  std::string profiles;
  std::int64_t interpret_below = 0;
  std::string nvrtc;
  std::string blas;  ///< In place of OpenBLAS, cuBLAS or CLBlast.
  std::string cub;   ///< In place of our CUB module.

  // For testing the code that other hardware would run.
  std::string cpu_isa;
  std::optional<std::int64_t> opencl_group_size;
  std::string opencl_hide;
  bool exact_buffers = false;
};

/// Read once. Throws if a variable is malformed.
const Settings& settings();

/// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace streamfuse
