#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "sim.hpp"

namespace sim {
namespace {

/// All that cuMemAlloc promises.
constexpr std::size_t alignment = 256;
/// As a float it is huge, and as a look-back status it is not "pending".
constexpr char poison = '\x7d';

std::size_t page() { return sysconf(_SC_PAGESIZE); }

std::size_t round_up(std::size_t bytes, std::size_t step) { return (bytes + step - 1) / step * step; }

}  // namespace

Word Memory::allocate(std::size_t bytes) {
  if (bytes > room_) return 0;
  const std::size_t size = round_up(bytes, page());
  void* mapping = mmap(nullptr, size + (2 * page()), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return 0;
  const std::span pages(static_cast<char*>(mapping) + page(), size);
  const Allocation allocation{pages, pages.last(round_up(bytes, alignment)).first(bytes)};
  const auto address = std::bit_cast<Word>(allocation.bytes.data());
  allocations_[address] = allocation;
  room_ -= bytes;
  with_access({&address, 1}, [&] { std::ranges::fill(pages, poison); });
  return address;
}

bool Memory::free(Word address) {
  const auto node = allocations_.extract(address);
  if (!node) return false;
  // The addresses stay reserved, so that a later use of them faults.
  madvise(node.mapped().pages.data(), node.mapped().pages.size(), MADV_DONTNEED);
  room_ += node.mapped().bytes.size();
  return true;
}

const Memory::Allocation* Memory::find(Word address) const {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  --after;
  return address - after->first < after->second.bytes.size() ? &after->second : nullptr;
}

bool Memory::holds(Word address, std::size_t bytes) const {
  return find(address) != nullptr && find(address) == find(address + bytes - 1);
}

Word Memory::start_of(Word address) const {
  const Allocation* found = find(address);
  return found == nullptr ? 0 : std::bit_cast<Word>(found->bytes.data());
}

void Memory::protect(Word address, bool closed) const {
  if (const Allocation* found = find(address)) {
    mprotect(found->pages.data(), found->pages.size(), closed ? PROT_NONE : PROT_READ | PROT_WRITE);
  }
}

void Memory::check_margins(Word address) const {
  const Allocation* found = find(address);
  if (found == nullptr) return;
  const auto is_intact = [](std::span<char> margin) {
    return std::ranges::count(margin, poison) == std::ssize(margin);
  };
  const std::size_t before = found->bytes.data() - found->pages.data();
  if (!is_intact(found->pages.first(before)) ||
      !is_intact(found->pages.subspan(before + found->bytes.size()))) {
    violation("a kernel wrote outside a buffer of {} bytes", found->bytes.size());
  }
}

}  // namespace sim
