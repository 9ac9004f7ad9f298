#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace streamfuse::runtime {

/// Machine code and profiles, kept between runs. It is only ever a shortcut: whatever is wrong with the
/// folder or an entry, the code is built again. A folder that another user could write to is not used.
class DiskCache {
 public:
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t size_cap = std::uintmax_t{256} << 20);

  /// `key` holds all that the code depends on: its source, the toolchain and the target.
  std::string find_or_build(std::string_view key, const std::function<std::string()>& build) const;

  void forget(std::string_view key) const;

  /// The one in STREAMFUSE_CACHE_DIR.
  static const DiskCache& instance();

 private:
  bool is_usable() const;
  std::filesystem::path path_of(const std::string& name) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t size_cap_;
};

}  // namespace streamfuse::runtime
