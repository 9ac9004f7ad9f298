#include "base/settings.hpp"

#include <charconv>
#include <cstdlib>

#include "base/fail.hpp"
#include "base/numbers.hpp"

namespace streamfuse {

namespace {

std::optional<std::int64_t> number_variable(const char* name, std::int64_t least, std::int64_t most) {
  const std::string text = environment_variable(name);
  if (text.empty()) return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
    fail(ErrorKind::value, "{} is '{}', but must be a whole number from {} to {}", name, text, least, most);
  }
  return value;
}

std::string cache_dir() {
  if (auto chosen = environment_variable("STREAMFUSE_CACHE_DIR"); !chosen.empty()) return chosen;
  if (auto base = environment_variable("XDG_CACHE_HOME"); !base.empty()) return base + "/streamfuse";
  if (auto home = environment_variable("HOME"); !home.empty()) return home + "/.cache/streamfuse";
  return "";
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

const Settings& settings() {
  static const auto* const loaded = new Settings{
      .device = environment_variable("STREAMFUSE_DEVICE"),
      .threads = number_variable("STREAMFUSE_THREADS", 1, 4096),
      .cache_dir = cache_dir(),
      .memory_limit = number_variable("STREAMFUSE_MEMORY_LIMIT", 1, size_limit),
      .profiles = environment_variable("STREAMFUSE_PROFILES"),
      .interpret_below = number_variable("STREAMFUSE_INTERPRET_BELOW", 0, 1 << 20).value_or(256),
      .nvrtc = environment_variable("STREAMFUSE_NVRTC"),
      .blas = environment_variable("STREAMFUSE_BLAS"),
      .cub = environment_variable("STREAMFUSE_CUB"),
      .cpu_isa = environment_variable("STREAMFUSE_CPU_ISA"),
      .opencl_group_size = number_variable("STREAMFUSE_OPENCL_GROUP_SIZE", 1, 1024),
      .opencl_hide = environment_variable("STREAMFUSE_OPENCL_HIDE"),
      .exact_buffers = number_variable("STREAMFUSE_EXACT_BUFFERS", 0, 1) == 1,
  };
  return *loaded;
}

}  // namespace streamfuse
