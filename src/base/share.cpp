#include "base/share.hpp"

#include <array>
#include <new>

namespace streamfuse::detail {
namespace {

constexpr std::size_t size_step = 64;
constexpr std::size_t size_classes = 24;
#ifdef __SANITIZE_ADDRESS__
constexpr int most_spares = 0;
#else
constexpr int most_spares = 32;
#endif

struct Spare {
  Spare* next;
};

struct Shelf {
  Spare* top = nullptr;
  int room = 0;
};

/// They have no destructor, so other objects' destructors may still use them.
constinit thread_local std::array<Shelf, size_classes> shelves{};

/// The shelves have room only while this is there to empty them.
struct Keeper {
  Keeper() { shelves.fill({nullptr, most_spares}); }
  ~Keeper() {
    for (Shelf& shelf : shelves) {
      while (shelf.top != nullptr) ::operator delete(std::exchange(shelf.top, shelf.top->next));
      shelf.room = 0;
    }
  }
};

}  // namespace

void* Owner::operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
  const std::size_t size_class = (bytes - 1) / size_step;
  if (size_class >= size_classes) return ::operator new(bytes);
  if (Shelf& shelf = shelves[size_class]; shelf.top != nullptr) {
    ++shelf.room;
    return std::exchange(shelf.top, shelf.top->next);
  }
  thread_local const Keeper keeper;
  return ::operator new((size_class + 1) * size_step);
}

void Owner::operator delete(void* block, std::size_t bytes) noexcept {
  const std::size_t size_class = (bytes - 1) / size_step;
  Shelf* const shelf = size_class < size_classes ? &shelves[size_class] : nullptr;
  if (shelf == nullptr || shelf->room == 0) {
    ::operator delete(block);
    return;
  }
  --shelf->room;
  shelf->top = new (block) Spare{shelf->top};
}

void retain(Owner* owner) noexcept {
  if (owner != nullptr) owner->references.fetch_add(1, std::memory_order_relaxed);
}

void release(Owner* owner) noexcept {
  if (owner->has_one_reference() || owner->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete owner;
  }
}

}  // namespace streamfuse::detail
