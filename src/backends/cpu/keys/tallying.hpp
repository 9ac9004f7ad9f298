// Sorting many codes of which most are a few values. Each block is sorted in the cache, its long runs are
// only counted, and the other codes are sorted together. So the frequent ones are read once and written once.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <vector>

#include "backends/cpu/keys/split.hpp"
#include "backends/cpu/keys/work.hpp"

namespace streamfuse::cpu {

/// Fewer copies than this cost less to sort than to enter in a map.
inline constexpr std::int64_t shortest_counted = 32;

/// Counts the long runs of sorted codes, moves the other codes to the front, and returns how many those are.
template <class T>
std::int64_t tally_runs(T* codes, std::int64_t size, std::map<T, std::int64_t>& counts) {
  T* kept = codes;
  for (T* next = codes; next != codes + size;) {
    if (codes + size - next < shortest_counted || next[shortest_counted - 1] != *next) {
      *kept++ = *next++;
      continue;
    }
    T* const end = std::upper_bound(next, codes + size, *next);
    counts[*next] += end - next;
    next = end;
  }
  return kept - codes;
}

/// Codes this near to the lowest are counted in a table, if most are there, as under Zipf's law.
inline constexpr std::size_t dense_codes = 4096;

/// Counts the codes from `low` on that the table has room for, moves the others to the front, and returns how
/// many those are. The table's last cell takes them, so that no branch depends on a code.
template <class T>
std::int64_t tally_dense(T* codes, std::int64_t size, T low, std::span<std::int64_t> table) {
  T* kept = codes;
  for (std::int64_t index = 0; index < size; ++index) {
    const T code = codes[index];
    const auto cell = std::min<std::size_t>(static_cast<T>(code - low), dense_codes);
    ++table[cell];
    *kept = code;
    kept += cell / dense_codes;
  }
  return kept - codes;
}

/// A run of one frequent code, and then the rare codes up to the next.
template <class T>
struct Stretch {
  std::int64_t place;
  T code;
  std::int64_t copies;
  const T* rare;
};

/// Leaves the rare codes at the front of the result.
template <class T>
std::pair<std::map<T, std::int64_t>, std::int64_t> tally_blocks(const Split<T>& job,
                                                                std::optional<T> dense_from) {
  constexpr std::int64_t block = (128 << 10) / sizeof(T);
  const Parts parts(job.size, least_part);
  std::vector<std::map<T, std::int64_t>> counts(parts.count());
  std::atomic<std::int64_t> rare = 0;
  parts.each([&](std::int64_t part, Range range) {
    Scratch<T> codes(2 * block);
    std::vector<std::int64_t> table(dense_codes + 1);
    in_blocks(range, block, [&](Range some) {
      job.read(some, codes.data());
      const std::int64_t left =
          dense_from ? tally_dense(codes.data(), some.size(), *dense_from, table) : some.size();
      if (left == 0) return;
      routines<T>().sort_rows(codes.data(), codes.data() + block, 1, left, {0, block}, false);
      const std::int64_t kept = tally_runs(codes.data(), left, counts[part]);
      std::copy_n(codes.data(), kept, job.result + rare.fetch_add(kept));
    });
    for (std::size_t cell = 0; cell < dense_codes; ++cell) {
      const auto code = static_cast<T>(dense_from.value_or(0) + cell);
      if (table[cell] >= shortest_counted) {
        counts[part][code] += table[cell];
      } else if (table[cell] > 0) {
        std::fill_n(job.result + rare.fetch_add(table[cell]), table[cell], code);
      }
    }
  });
  for (std::size_t part = 1; part < counts.size(); ++part) {
    for (const auto& [code, count] : counts[part]) counts.front()[code] += count;
  }
  return {std::move(counts.front()), rare};
}

template <class T>
void sort_by_tallying(const Split<T>& job, std::optional<T> dense_from) {
  const auto [counts, rare_count] = tally_blocks(job, dense_from);
  Scratch<T> rare(rare_count);
  if (rare_count > 0) routines<T>().sort_rows(job.result, rare.data(), 1, rare_count, {0, rare_count}, true);
  runtime::copy_in_parallel(rare.data(), job.result, rare_count * sizeof(T));

  std::vector<Stretch<T>> stretches{{0, 0, 0, rare.data()}};
  for (const auto& [code, copies] : counts) {
    const Stretch<T> before = stretches.back();
    const T* const later = std::lower_bound<const T*>(before.rare, rare.data() + rare_count, code);
    stretches.push_back({before.place + before.copies + (later - before.rare), code, copies, later});
  }
  const auto write = [&](Range range) {
    auto stretch = std::ranges::upper_bound(stretches, range.first, {}, &Stretch<T>::place) - 1;
    for (std::int64_t place = range.first; place < range.end; ++stretch) {
      const std::int64_t end =
          stretch + 1 == stretches.end() ? range.end : std::min(range.end, stretch[1].place);
      const std::int64_t middle = std::clamp(stretch->place + stretch->copies, place, end);
      std::fill(job.result + place, job.result + middle, stretch->code);
      if (middle < end) {
        std::copy_n(stretch->rare + (middle - stretch->place - stretch->copies), end - middle,
                    job.result + middle);
      }
      place = end;
    }
    job.finish(range);
  };
  Parts(job.size, least_part).each([&](std::int64_t /*part*/, Range range) {
    in_blocks(range, 4096, write);
  });
}

}  // namespace streamfuse::cpu
