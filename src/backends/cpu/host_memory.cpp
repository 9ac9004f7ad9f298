#include "backends/cpu/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <streamfuse/detail/destination.hpp>

#include "backends/cpu/frame.hpp"

namespace streamfuse {

namespace {

constexpr std::size_t huge_page = 2 << 20;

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

std::size_t cpu::physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

}  // namespace streamfuse
