#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// GCC 12 wrongly sees small_vector's moves going past the inner storage.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace streamfuse {

/// A vector with room for N elements inside. On small inputs, allocation would be most of a call's cost.
template <class T, std::size_t N = 8>
class List : public boost::container::small_vector<T, N> {
  using Base = boost::container::small_vector<T, N>;

 public:
  using Base::Base;

  List() {}  // NOLINT(modernize-use-equals-default): `List{}` would then zero the inner storage
  List(std::span<const T> items) { append(items); }
  List(const List& other) : Base() { *this = other; }
  // NOLINTNEXTLINE(bugprone-exception-escape): as for the assignment
  List(List&& other) noexcept : Base() { *this = std::move(other); }
  ~List() = default;

  [[gnu::always_inline]] List& operator=(const List& other) {
    if (!copy_few(other)) Base::operator=(other);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): between lists of one type, a move takes no new memory
  [[gnu::always_inline]] List& operator=(List&& other) noexcept {
    if (copy_few(other)) {
      other.clear();
    } else {
      Base::operator=(std::move(other));
    }
    return *this;
  }

  operator std::span<T>() { return {this->data(), this->size()}; }
  operator std::span<const T>() const { return view(); }
  std::span<const T> view() const { return {this->data(), this->size()}; }

  /// Boost's are not inlined, since they hold the code that grows the list.
  [[gnu::always_inline]] void push_back(const T& item) {
    if (!this->stable_emplace_back(item)) grow_by(item);
  }
  [[gnu::always_inline]] void push_back(T&& item) {
    // NOLINTNEXTLINE(bugprone-use-after-move): it moves only if there is room
    if (!this->stable_emplace_back(std::move(item))) grow_by(std::move(item));
  }

  void append(std::span<const T> items) {
    for (const T& item : items) this->push_back(item);
  }

 private:
  template <class Item>
  [[gnu::noinline, gnu::cold]] void grow_by(Item&& item) {
    Base::push_back(std::forward<Item>(item));
  }

  /// Boost calls memmove, which takes several times as long for the extents of a shape.
  [[gnu::always_inline]] bool copy_few(const List& other) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (other.size() > std::min<std::size_t>(N, 4) || this == &other) return false;
      this->clear();
      for (const T& item : other) this->push_back(item);
      return true;
    }
    return false;
  }
};

}  // namespace streamfuse
