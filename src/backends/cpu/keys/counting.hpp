// A counting sort, for keys whose ranks span few values.
#pragma once

#include <vector>

#include "backends/cpu/keys/segment.hpp"

namespace streamfuse::cpu {

template <class T>
class CountingSort {
 public:
  /// A payload's scattered writes and a short run's fill both cost more as the values get many.
  static bool suits(const Segment<T>& segment, const Narrowing<T>& narrowing) {
    const std::int64_t most = segment.has_payload() || narrowing.is_lossy ? segment.size / 2
                              : sizeof(T) == 1                            ? segment.size
                                                                          : segment.size / 16;
    return segment.size >= 256 && std::cmp_less(narrowing.span, std::min<std::int64_t>(most, 1 << 16));
  }

  CountingSort(const Segment<T>& segment, const Narrowing<T>& narrowing)
      : segment_(segment),
        narrowing_(narrowing),
        values_(static_cast<std::int64_t>(narrowing.span) + 1),
        stride_(round_up(values_, 16)),
        parts_(segment.size, std::max(least_part, 32 * values_)),
        cursors_(parts_.count() * stride_) {}

  void run() {
    parts_.each([&](std::int64_t part, Range range) {
      std::int64_t* const counts = cursors_of(part);
      std::fill_n(counts, values_, 0);
      visit(range, [counts](std::int64_t /*index*/, std::uint32_t value) { ++counts[value]; });
    });
    std::int64_t total = 0;
    for (std::int64_t value = 0; value < values_; ++value) {
      for (std::int64_t part = 0; part < parts_.count(); ++part) {
        total += std::exchange(cursors_of(part)[value], total);
      }
    }
    if (segment_.sorted != nullptr && !narrowing_.is_lossy) fill();
    if (segment_.has_payload() || narrowing_.is_lossy) scatter();
  }

 private:
  std::int64_t* cursors_of(std::int64_t part) { return cursors_.data() + (part * stride_); }

  /// Calls `visit(index, its narrow rank)`.
  void visit(Range range, const auto& visit) const {
    alignas(64) std::array<std::uint32_t, 1024> values;
    in_blocks(range, values.size(), [&](Range some) {
      std::get<0>(routines<T>().pack)(segment_.keys + some.first, values.data(), 0, some.size(),
                                      segment_.coding, narrowing_.least, narrowing_.constant_bits, 16);
      const std::int64_t count = some.size();
#pragma GCC unroll 4
      for (std::int64_t index = 0; index < count; ++index) visit(some.first + index, values[index] >> 16);
    });
  }

  void fill() {
    const std::int64_t* const starts = cursors_of(0);
    parts_.each([&](std::int64_t /*part*/, Range range) {
      std::int64_t value = std::upper_bound(starts, starts + values_, range.first) - starts - 1;
      for (std::int64_t place = range.first; place < range.end; ++value) {
        const std::int64_t end = value + 1 < values_ ? std::min(range.end, starts[value + 1]) : range.end;
        std::fill(segment_.sorted + place, segment_.sorted + end,
                  segment_.coding.decode(narrowing_.widen(value)));
        place = end;
      }
    });
  }

  void scatter() {
    T* const sorted = narrowing_.is_lossy ? segment_.sorted : nullptr;
    segment_.with_payload([&](const auto& move) {
      parts_.each([&](std::int64_t part, Range range) {
        visit(range, [move, sorted, keys = segment_.keys, cursors = cursors_of(part)](std::int64_t from,
                                                                                      std::uint32_t value) {
          const std::int64_t to = cursors[value]++;
          move(to, from);
          if (sorted != nullptr) sorted[to] = keys[from];
        });
      });
    });
  }

  const Segment<T>& segment_;
  Narrowing<T> narrowing_;
  std::int64_t values_;
  std::int64_t stride_;
  Parts parts_;
  Scratch<std::int64_t> cursors_;
};

}  // namespace streamfuse::cpu
