#include "base/shared_library.hpp"

#include <filesystem>

namespace streamfuse {
namespace {

std::filesystem::path own_folder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_folder), &self);
  return std::filesystem::path(self.dli_fname).parent_path().lexically_normal();
}

}  // namespace

std::string beside_this_library(const std::string& name) { return own_folder() / name; }

std::optional<std::string> in_site_packages(const std::string& name) {
  const std::filesystem::path folder = own_folder();
  // Two folders above any other copy may be a place where strangers can write, such as /tmp.
  if (folder.filename() != "_native") return std::nullopt;
  std::error_code ignored;
  std::string path = folder.parent_path().parent_path() / name;
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  return path;
}

}  // namespace streamfuse
