// Host memory that results are written to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace streamfuse::detail {

/// Either a fixed span, or a container that `resize` fits to the result.
struct Destination {
  void* data = nullptr;
  std::int64_t capacity = 0;
  void* (*resize)(void* container, std::int64_t count) = nullptr;
};

/// Asks for huge pages: on fresh memory, page faults cost more than most kernels.
void prefer_huge_pages(void* data, std::size_t bytes);

/// The vector that `fill(Destination)` writes.
template <class T, class Fill>
std::vector<T> fill_vector(const Fill& fill) {
  using Stored = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
  std::vector<Stored> result;
  fill(Destination{&result, 0, [](void* container, std::int64_t count) -> void* {
                     auto& vector = *static_cast<std::vector<Stored>*>(container);
                     vector.reserve(count);
                     prefer_huge_pages(vector.data(), count * sizeof(Stored));
                     vector.resize(count);
                     return vector.data();
                   }});
  if constexpr (std::is_same_v<T, bool>) {
    return {result.begin(), result.end()};
  } else {
    return result;
  }
}

}  // namespace streamfuse::detail
