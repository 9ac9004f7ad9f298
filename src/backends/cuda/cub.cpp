#include "backends/cuda/cub.hpp"

#include "backends/cuda/driver.hpp"
#include "base/settings.hpp"
#include "base/shared_library.hpp"

namespace streamfuse::cuda {

namespace {

struct Api {
  SharedLibrary library;
  decltype(&streamfuse_cub_sort) sort = library.find<decltype(streamfuse_cub_sort)>("streamfuse_cub_sort");
  bool (*supports)(int driver, int capability) = library.find<bool(int, int)>("streamfuse_cub_supports");
};

}  // namespace

decltype(&streamfuse_cub_sort) find_cub(int capability) {
  static const Api* const api = open_optional<Api>(
      settings().cub.empty() ? beside_this_library("libstreamfuse_cub.so") : settings().cub);
  return api != nullptr && api->supports(driver().version, capability) ? api->sort : nullptr;
}

}  // namespace streamfuse::cuda
