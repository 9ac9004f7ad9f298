// One segment of a sort, and the ways to sort it. T is an unsigned integer as wide as the keys.
#pragma once

#include <cstring>

#include "backends/cpu/keys/work.hpp"

namespace streamfuse::cpu {

template <class T>
struct Segment {
  Segment(const runtime::KeySort& sort, const Coding<T>& coding, Range places)
      : coding(coding),
        size(places.size()),
        wanted{std::min(sort.first_wanted, size), std::min(sort.end_wanted, size)},
        keys(static_cast<const T*>(sort.keys) + places.first),
        sorted(sort.sorted == nullptr ? nullptr : static_cast<T*>(sort.sorted) + places.first),
        start(places.first),
        sort(sort) {}

  bool has_payload() const { return sort.sorted_payload != nullptr; }

  /// Calls `work(move)`, where `move(to, from)` puts an element's payload in its place.
  void with_payload(const auto& work) const {
    if (!has_payload()) return work([](std::int64_t, std::int64_t) {});
    if (sort.payload == nullptr) {
      return work([order = static_cast<std::int64_t*>(sort.sorted_payload) + start,
                   origin = sort.offsets == nullptr ? 0 : start](std::int64_t to, std::int64_t from) {
        order[to] = origin + from;
      });
    }
    with_word(sort.payload_bytes, [&]<class Word>(Word) {
      work([moved = static_cast<Word*>(sort.sorted_payload) + start,
            words = static_cast<const Word*>(sort.payload) + start](std::int64_t to, std::int64_t from) {
        moved[to] = words[from];
      });
    });
  }

  Coding<T> coding;
  std::int64_t size;
  Range wanted;
  const T* keys;
  T* sorted;
  std::int64_t start;
  const runtime::KeySort& sort;
};

/// How to make ranks small and keep their order: `(rank - least) >> constant_bits`, which is at most `span`.
template <class T>
struct Narrowing {
  explicit Narrowing(const Survey<T>& survey)
      : least(survey.least),
        constant_bits(std::countr_zero(survey.varying)),
        span(static_cast<T>(survey.most - least) >> constant_bits),
        is_lossy(survey.is_lossy) {}

  T narrow(T rank) const { return static_cast<T>(rank - least) >> constant_bits; }
  T widen(Bits narrow) const { return (narrow << constant_bits) + least; }

  T least;
  int constant_bits;
  T span;
  bool is_lossy;
};

}  // namespace streamfuse::cpu
