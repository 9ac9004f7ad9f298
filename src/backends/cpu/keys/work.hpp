// Sharing keys out among threads, and memory to work in.
#pragma once

#include <algorithm>
#include <functional>

#include "backends/cpu/keys/routines.hpp"
#include "base/list.hpp"
#include "runtime/registry.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::cpu {

/// A light pass over fewer elements than this is not worth sharing.
inline constexpr std::int64_t least_part = 1 << 15;

/// Consecutive parts of some elements, for the workers, or one part if there are few elements.
class Parts {
 public:
  /// A part has at least `least` elements.
  Parts(std::int64_t size, std::int64_t least) : size_(size), step_(size) {
    if (size < 2 * least || runtime::worker_count() == 1) return;
    step_ = round_up(divide_up(size, std::min<std::int64_t>(size / least, 2 * runtime::worker_count())), 64);
    count_ = divide_up(size, step_);
  }

  std::int64_t count() const { return count_; }

  /// Calls `work(part, its range)`.
  void each(const auto& work) const {
    if (count_ == 1) return work(0, Range{0, size_});
    const auto task = [&](std::int64_t part) {
      work(part, Range{part * step_, std::min(size_, (part + 1) * step_)});
    };
    runtime::run_tasks(count_, std::cref(task));
  }

 private:
  std::int64_t size_;
  std::int64_t step_;
  std::int64_t count_ = 1;
};

/// Calls `work(range)` for consecutive blocks.
void in_blocks(Range whole, std::int64_t block, const auto& work) {
  for (std::int64_t first = whole.first; first < whole.end; first += block) {
    work(Range{first, std::min(whole.end, first + block)});
  }
}

/// Calls `work` with an unsigned integer of this width.
void with_word(std::size_t bytes, const auto& work) {
  switch (bytes) {
    case 1: return work(std::uint8_t{});
    case 2: return work(std::uint16_t{});
    case 4: return work(std::uint32_t{});
    default: return work(std::uint64_t{});
  }
}

/// Elements that are not initialised: on the stack if they are few, and from the pool otherwise.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::int64_t count) {
    if (count > std::ssize(inner_)) outer_ = runtime::host().allocate(count * sizeof(T));
  }

  T* data() { return outer_ ? static_cast<T*>(outer_.get()) : inner_.data(); }

 private:
  alignas(64) std::array<T, (16 << 10) / sizeof(T)> inner_;
  runtime::Buffer outer_;
};

}  // namespace streamfuse::cpu
