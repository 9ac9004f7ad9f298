#include "backends/cpu/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <streamfuse/detail/destination.hpp>

#include "backends/cpu/frame.hpp"

namespace streamfuse {

namespace {

constexpr std::size_t huge_page = 2 << 20;

/// The least that a control group or any above it allows. A container sees its own group at the top.
std::size_t group_limit(const std::filesystem::path& top, const std::filesystem::path& group,
                        const char* file) {
  std::size_t limit = 0;
  if (!(std::ifstream(top / group.relative_path() / file) >> limit)) limit = SIZE_MAX;
  return group.has_relative_path() ? std::min(limit, group_limit(top, group.parent_path(), file)) : limit;
}

}  // namespace

void detail::prefer_huge_pages(void* data, std::size_t bytes) {
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
  if (bytes >= skipped + huge_page) {
    madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

void* cpu::acquire_memory(std::size_t bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, bytes >= huge_page ? huge_page : cache_line, bytes) != 0) return nullptr;
  detail::prefer_huge_pages(memory, bytes);
  return memory;
}

void cpu::release_memory(void* memory) { std::free(memory); }

std::size_t cpu::physical_memory(const std::filesystem::path& root) {
  std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    // Version 2 has one hierarchy, with no name.
    if (controllers.empty()) {
      bytes = std::min(bytes, group_limit(root / "sys/fs/cgroup", group, "memory.max"));
    } else if (controllers == "memory") {
      bytes = std::min(bytes, group_limit(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

}  // namespace streamfuse
