#include "runtime/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <streamfuse/error.hpp>
#include <tuple>
#include <vector>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/settings.hpp"

namespace streamfuse::runtime {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view extension = ".sfkernel";

/// An entry begins with this, which ties its code to its name.
std::string checksum(const std::string& name, std::string_view code) {
  return hash_bytes(name + hash_bytes(code).hex()).hex();
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uintmax_t size_cap)
    : folder_(std::move(folder)), size_cap_(size_cap) {}

const DiskCache& DiskCache::instance() {
  static const auto* const cache = new DiskCache(settings().cache_dir);
  return *cache;
}

bool DiskCache::is_usable() const {
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  struct stat status{};
  return stat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path DiskCache::path_of(const std::string& name) const {
  return folder_ / (name + std::string(extension));
}

void DiskCache::forget(std::string_view key) const {
  std::error_code error;
  if (is_usable()) fs::remove(path_of(hash_bytes(key).hex()), error);
}

std::string DiskCache::find_or_build(std::string_view key, const std::function<std::string()>& build) const {
  if (!is_usable()) return build();
  const Hash hash = hash_bytes(key);
  const std::string name = hash.hex();
  const fs::path path = path_of(name);

  std::ostringstream stored;
  stored << std::ifstream(path, std::ios::binary).rdbuf();
  if (const std::string_view entry = stored.view(); entry.size() > name.size()) {
    const std::string_view code = entry.substr(name.size());
    if (entry.starts_with(checksum(name, code))) return std::string(code);
  }

  std::string code = build();
  try {
    write_atomically(path, {checksum(name, code), code}, S_IRUSR | S_IWUSR);
  } catch (const Error&) {
    return code;
  }
  // Listing the folder costs more than a compile, so only a share of the writes do it.
  constexpr std::uintmax_t trims_per_fill = 16;
  if (hash.low % (size_cap_ / trims_per_fill) < code.size()) trim();
  return code;
}

void DiskCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    const std::uintmax_t size = entry.file_size(error);
    if (error || entry.path().extension() != extension) continue;
    entries.emplace_back(entry.last_write_time(error), size, entry.path());
    total += size;
  }
  std::ranges::sort(entries);
  for (const auto& [time, size, path] : entries) {
    if (total <= size_cap_ * 3 / 4) break;
    fs::remove(path, error);
    total -= size;
  }
}

}  // namespace streamfuse::runtime
