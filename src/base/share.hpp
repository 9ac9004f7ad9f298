#pragma once

#include <atomic>
#include <streamfuse/detail/shared.hpp>

namespace streamfuse {

using detail::Shared;

class detail::Owner {
 public:
  virtual ~Owner() = default;

  /// Each thread keeps a few freed blocks of each size, since every operation makes several objects.
  static void* operator new(std::size_t bytes);  // NOLINT(misc-new-delete-overloads): the sized one matches
  static void operator delete(void* block, std::size_t bytes) noexcept;

  bool has_one_reference() const { return references.load(std::memory_order_acquire) == 1; }

  std::atomic<std::size_t> references = 1;
};

template <class T>
struct Box final : detail::Owner {
  Box() = default;
  template <class... Args>
  explicit Box(Args&&... args) : object(std::forward<Args>(args)...) {}

  T object;
};

template <class T, class... Args>
Shared<T> share(Args&&... args) {
  // With no parentheses, the inner storage of the object's Lists is not zeroed.
  Box<T>* box = nullptr;
  if constexpr (sizeof...(Args) == 0) {
    box = new Box<T>;
  } else {
    box = new Box<T>(std::forward<Args>(args)...);
  }
  return {&box->object, box};
}

}  // namespace streamfuse
