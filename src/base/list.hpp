#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// GCC 12 wrongly sees small_vector's moves reading past the inner storage.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#pragma GCC diagnostic pop

namespace streamfuse {

/// A vector with room for N elements inside. Every call traces and plans anew, and on small inputs
/// allocation would be most of its cost.
template <class T, std::size_t N = 8>
class List : public boost::container::small_vector<T, N> {
 public:
  using boost::container::small_vector<T, N>::small_vector;

  List() = default;
  List(std::span<const T> items) { append(items); }

  operator std::span<T>() { return {this->data(), this->size()}; }
  operator std::span<const T>() const { return view(); }
  std::span<const T> view() const { return {this->data(), this->size()}; }

  void append(std::span<const T> items) {
    for (const T& item : items) this->push_back(item);
  }
};

}  // namespace streamfuse
