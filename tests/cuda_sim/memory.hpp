#pragma once

#include <map>
#include <span>
#include <vector>

#include "abi.hpp"

namespace sim {

/// One device's memory. The host cannot touch it, it starts poisoned, and guard pages surround it.
class Memory {
 public:
  static constexpr std::size_t capacity = std::size_t{4} << 30;

  /// Of the capacity, other processes hold all but `room`.
  explicit Memory(std::size_t room) : room_(room) {}

  /// 0 if there is no room.
  Word allocate(std::size_t bytes);
  bool free(Word address);
  /// Whether the bytes lie within one allocation.
  bool holds(Word address, std::size_t bytes) const;
  /// Of the allocation that it points into, or 0.
  Word start_of(Word address) const;

  /// Calls `work` with only those allocations accessible that the words point into.
  void with_access(std::span<const Word> words, const auto& work) const {
    for (const Word word : words) protect(word, false);
    work();
    for (const Word word : words) check_margins(word);
    for (const Word word : words) protect(word, true);
  }

 private:
  struct Allocation {
    std::span<char> pages;
    std::span<char> bytes;
  };

  const Allocation* find(Word address) const;
  void protect(Word address, bool closed) const;
  void check_margins(Word address) const;

  std::map<Word, Allocation> allocations_;
  std::size_t room_;
};

}  // namespace sim
