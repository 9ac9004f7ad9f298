#include "backends/cpu/keys/split.hpp"

#include <bit>
#include <numeric>
#include <vector>

#include "backends/cpu/keys/tallying.hpp"
#include "backends/cpu/keys/work.hpp"

namespace streamfuse::cpu {

namespace {

constexpr std::int64_t block = 256;
/// With fewer codes, emptying the tables of counts costs more than they save.
constexpr std::int64_t fewest_for_table = 3 << 18;
constexpr std::int64_t most_buckets = 1024;
constexpr std::int64_t bucket_bytes = 256 << 10;

/// Cuts the span of a sample into equal cells, which skips the top bits that the codes share. Cell 0 and
/// the last take the outliers, so that those do not stretch the others.
template <class T>
struct Cells {
  explicit Cells(const Split<T>& job) {
    std::array<T, 128> sample;
    const std::int64_t step = job.size / std::ssize(sample);
    for (std::int64_t index = 0; index < std::ssize(sample); ++index) {
      const std::int64_t place = (index * step) + (index * index * 7919 % step);
      job.read({place, place + 1}, &sample[index]);
    }
    std::array<T, sample.size()> spare;
    routines<T>().sort_rows(sample.data(), spare.data(), 1, sample.size(), {0, size_limit}, false);
    const auto distinct = std::unique_copy(sample.begin(), sample.end(), spare.begin()) - spare.begin();
    has_few_values = distinct < 80;
    // A quicksort is quicker than a table with a handful of values.
    if (distinct > 24 && static_cast<T>(sample[sample.size() / 2] - sample[0]) < dense_codes) {
      dense_from = sample[0];
    }
    low = sample[1];
    const T span = sample.end()[-2] - low;
    const int bits = std::min<int>(std::bit_width(static_cast<Bits>(job.size)) - 8, 14);
    shift = std::max<int>(std::bit_width(span) - bits, 0);
    last = (span >> shift) + 2;
  }

  /// Calls `visit(codes, their cells, count)` for blocks of the input.
  void visit(const Split<T>& job, Range range, const auto& visit) const {
    const std::int64_t width = std::ssize(job.input) / job.size;
    alignas(64) std::array<T, block> codes;
    alignas(64) std::array<std::uint16_t, block> cells;
    in_blocks(range, block, [&](Range some) {
      // Asked for now, it arrives during the scalar loops.
      prefetch(job.input.data() + (some.first * width) + 4096, block * width);
      job.read(some, codes.data());
      routines<T>().classify(codes.data(), cells.data(), some.size(), low, shift, last);
      visit(codes.data(), cells.data(), some.size());
    });
  }

  std::int64_t count() const { return last + 1; }

  bool has_few_values;
  std::optional<T> dense_from;
  T low;
  int shift;
  std::uint16_t last;
};

struct Bucket {
  Range cells;
  Range places;
};

/// Neighbouring cells join while they fit, so buckets are even however the codes are distributed.
std::vector<Bucket> join_cells(const std::vector<std::vector<std::int64_t>>& counts, std::int64_t capacity) {
  std::vector<Bucket> buckets{Bucket{}};
  for (std::int64_t cell = 0; cell < std::ssize(counts.front()); ++cell) {
    std::int64_t count = 0;
    for (const auto& part : counts) count += part[cell];
    const Range places = buckets.back().places;
    if (places.size() > 0 && count > 0 && places.size() + count > capacity) {
      buckets.push_back({{cell, cell}, {places.end, places.end}});
    }
    ++buckets.back().cells.end;
    buckets.back().places.end += count;
  }
  return buckets;
}

template <class T>
std::vector<Bucket> distribute(const Split<T>& job, const Cells<T>& cells) {
  const Parts parts(job.size, least_part);
  std::vector<std::vector<std::int64_t>> counts(parts.count());
  parts.each([&](std::int64_t part, Range range) {
    counts[part].resize(cells.count());
    cells.visit(job, range,
                [tally = counts[part].data()](const T*, const std::uint16_t* cell, std::int64_t count) {
#pragma GCC unroll 4
                  for (std::int64_t index = 0; index < count; ++index) ++tally[cell[index]];
                });
  });

  const std::int64_t cached = std::min<std::int64_t>(bucket_bytes / sizeof(T), job.size / 64);
  std::vector<Bucket> buckets = join_cells(counts, std::max(cached, job.size / most_buckets));
  std::vector<std::uint16_t> bucket_of(cells.count());
  std::vector<std::vector<T*>> cursors(parts.count(), std::vector<T*>(buckets.size()));
  T* next = job.result;
  for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    const auto [first, end] = buckets[bucket].cells;
    std::fill(bucket_of.begin() + first, bucket_of.begin() + end, bucket);
    for (std::int64_t part = 0; part < parts.count(); ++part) {
      cursors[part][bucket] = next;
      next = std::accumulate(counts[part].begin() + first, counts[part].begin() + end, next);
    }
  }

  parts.each([&](std::int64_t part, Range range) {
    cells.visit(job, range,
                [cursor = cursors[part].data(), bucket = bucket_of.data()](
                    const T* codes, const std::uint16_t* cell, std::int64_t count) {
                  // Two loops, so that no load waits for the address of a store to the result.
                  std::array<T*, block> places;
#pragma GCC unroll 4
                  for (std::int64_t index = 0; index < count; ++index) {
                    places[index] = cursor[bucket[cell[index]]]++;
                  }
#pragma GCC unroll 4
                  for (std::int64_t index = 0; index < count; ++index) {
                    *places[index] = codes[index];
                    // There are more buckets than the hardware's prefetcher can follow.
                    __builtin_prefetch(places[index] + (64 / sizeof(T)), 1);
                  }
                });
  });
  return buckets;
}

}  // namespace

template <class T>
bool split_and_sort(const Split<T>& job) {
  const auto sort = [&](Range places) {
    T* const codes = job.result + places.first;
    if (std::is_sorted(codes, codes + places.size())) return;
    const bool is_large = places.size() * sizeof(T) > 4 * bucket_bytes;
    if (is_large && !job.may_copy) return routines<T>().sort_in_place(codes, places.size());
    Scratch<T> spare(places.size());
    routines<T>().sort_rows(codes, spare.data(), 1, places.size(), job.wanted.from(places.first), is_large);
  };
  const Cells<T> cells(job);
  if (cells.dense_from && job.size < fewest_for_table) return false;
  if (cells.has_few_values) {
    sort_by_tallying(job, cells.dense_from);
    return true;
  }
  if (std::cmp_less(job.size * sizeof(T), fewest_split_bytes)) return false;
  const std::vector<Bucket> buckets = distribute(job, cells);
  runtime::run_tasks(std::ssize(buckets), [&](std::int64_t bucket) {
    if (!buckets[bucket].places.overlaps(job.wanted)) return;
    sort(buckets[bucket].places);
    job.finish(buckets[bucket].places);
  });
  return true;
}

template bool split_and_sort(const Split<std::uint16_t>&);
template bool split_and_sort(const Split<std::uint32_t>&);
template bool split_and_sort(const Split<std::uint64_t>&);

}  // namespace streamfuse::cpu
