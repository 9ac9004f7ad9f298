// The CPU's sort: it looks at each segment's keys, and chooses a method.
#include <atomic>
#include <numeric>

#include "backends/cpu/keys/counting.hpp"
#include "backends/cpu/keys/keys.hpp"
#include "backends/cpu/keys/packed.hpp"

namespace streamfuse::cpu {

using runtime::KeySort;

namespace {

/// Rows of keys alone that are no longer than this go straight to the quicksort, many at a time.
constexpr std::int64_t longest_unsurveyed = 512;
/// Elements of short segments in one task.
constexpr std::int64_t task_size = 1 << 13;

template <class T>
Survey<T> survey_of(const Segment<T>& segment) {
  const T origin = segment.coding.rank(segment.keys[0]);
  const Parts parts(segment.size, least_part);
  List<Survey<T>> surveys(parts.count());
  parts.each([&](std::int64_t part, Range range) {
    // One key more, for the order across the edge.
    const std::int64_t first = std::max<std::int64_t>(range.first - 1, 0);
    surveys[part] = routines<T>().survey(segment.keys + first, range.end - first, segment.coding, origin);
  });
  Survey<T> all = surveys.front();
  for (const Survey<T>& next : surveys) {
    all = {std::min(all.least, next.least),
           std::max(all.most, next.most),
           static_cast<T>(all.varying | next.varying),
           all.is_sorted && next.is_sorted,
           all.is_reversed && next.is_reversed,
           all.is_lossy || next.is_lossy};
  }
  return all;
}

template <class T>
void copy_in_order(const Segment<T>& segment) {
  Parts(segment.size, least_part).each([&](std::int64_t /*part*/, Range range) {
    if (segment.sorted != nullptr) {
      std::memcpy(segment.sorted + range.first, segment.keys + range.first, range.size() * sizeof(T));
    }
    segment.with_payload([range](auto move) {
      for (std::int64_t place = range.first; place < range.end; ++place) move(place, place);
    });
  });
}

template <class T>
void copy_reversed(const Segment<T>& segment) {
  Parts(segment.size, least_part).each([&](std::int64_t /*part*/, Range range) {
    const T* const end = segment.keys + segment.size;
    if (segment.sorted != nullptr) {
      std::reverse_copy(end - range.end, end - range.first, segment.sorted + range.first);
    }
    segment.with_payload([range, last = segment.size - 1](auto move) {
      for (std::int64_t place = range.first; place < range.end; ++place) move(place, last - place);
    });
  });
}

/// Codes put all of one zero before the other, but equal keys keep their order.
template <class T>
void restore_zeros(const Segment<T>& segment) {
  const auto is_zero = [magnitude = segment.coding.magnitude](T key) { return (key & magnitude) == 0; };
  const auto is_before = [coding = segment.coding](T key) { return coding.rank(key) < coding.rank(0); };
  const Parts parts(segment.size, least_part);
  std::atomic<std::int64_t> before = 0;
  List<std::int64_t> zeros(parts.count());
  parts.each([&](std::int64_t part, Range range) {
    before += std::count_if(segment.keys + range.first, segment.keys + range.end, is_before);
    zeros[part] = std::count_if(segment.keys + range.first, segment.keys + range.end, is_zero);
  });
  std::exclusive_scan(zeros.begin(), zeros.end(), zeros.begin(), before.load());
  parts.each([&](std::int64_t part, Range range) {
    std::copy_if(segment.keys + range.first, segment.keys + range.end, segment.sorted + zeros[part], is_zero);
  });
}

template <class T>
void sort_keys_alone(const Segment<T>& segment) {
  std::atomic<bool> has_negative_zero = false;
  const auto read = [&](Range range, T* codes) {
    if (routines<T>().encode(segment.keys + range.first, codes, range.size(), segment.coding) &&
        !has_negative_zero) {
      has_negative_zero = true;
    }
  };
  const auto finish = [&](Range range) {
    routines<T>().decode(segment.sorted + range.first, range.size(), segment.coding);
  };
  sort_codes(segment.sorted, segment.size, segment.wanted, true, std::span(segment.keys, segment.size), read,
             finish);
  if (has_negative_zero) restore_zeros(segment);
}

/// Whether the first keys already rule out every method but the general one.
template <class T>
bool looks_general(const Segment<T>& segment) {
  const Survey<T> start = routines<T>().survey(segment.keys, std::min<std::int64_t>(segment.size, 128),
                                               segment.coding, segment.coding.rank(segment.keys[0]));
  return !start.is_sorted && !start.is_reversed && !CountingSort<T>::suits(segment, Narrowing<T>(start));
}

template <class T>
void sort_segment(const Segment<T>& segment) {
  if (segment.size == 0) return;
  if constexpr (sizeof(T) > 1) {
    if (!segment.has_payload() && looks_general(segment)) return sort_keys_alone(segment);
  }
  const Survey<T> survey = survey_of(segment);
  if (survey.is_sorted) return copy_in_order(segment);
  if (survey.is_reversed) return copy_reversed(segment);
  const Narrowing<T> narrowing(survey);
  if (CountingSort<T>::suits(segment, narrowing)) return CountingSort<T>(segment, narrowing).run();
  if constexpr (sizeof(T) > 1) {
    if (!segment.has_payload()) return sort_keys_alone(segment);
  }
  // Wide codes take no more memory if they can stand in the payload's place.
  const bool prefers_wide = segment.size >= fewest_split_bytes / 4 && segment.sort.payload_bytes == 8;
  if (PackedSort<T, std::uint32_t>::is_exact(segment, narrowing) && !prefers_wide) {
    PackedSort<T, std::uint32_t>(segment, narrowing).run();
  } else {
    PackedSort<T, std::uint64_t>(segment, narrowing).run();
  }
}

template <class T>
class Sorter {
 public:
  explicit Sorter(const KeySort& sort) : sort_(sort), coding_(sort.type, sort.descending) {}

  void run() const {
    if (sort_.segments == 1) return sort_segment(segment(0));
    // A task takes the segments that start among its elements. One that is long shares itself out in turn.
    const std::int64_t step = std::max(task_size, sort_.size / (64 * runtime::worker_count()));
    runtime::run_tasks(divide_up(sort_.size, step), [&](std::int64_t task) {
      sort_several({first_from(task * step), first_from(std::min(sort_.size, (task + 1) * step))});
    });
  }

 private:
  const std::int64_t* offsets() const { return static_cast<const std::int64_t*>(sort_.offsets); }
  std::int64_t edge(std::int64_t index) const {
    return offsets() != nullptr ? offsets()[index] : index * sort_.longest;
  }
  Segment<T> segment(std::int64_t index) const { return {sort_, coding_, {edge(index), edge(index + 1)}}; }

  std::int64_t first_from(std::int64_t place) const {
    return offsets() == nullptr ? divide_up(place, sort_.longest)
                                : std::lower_bound(offsets(), offsets() + sort_.segments, place) - offsets();
  }

  void sort_several(Range segments) const {
    const bool are_bare = sizeof(T) > 1 && sort_.sorted_payload == nullptr;
    for (std::int64_t first = segments.first, end = 0; first < segments.end; first = end) {
      end = first;
      while (are_bare && end < segments.end && edge(end + 1) - edge(end) <= longest_unsurveyed &&
             edge(end) - edge(first) < 2048) {
        ++end;
      }
      if (end > first) {
        sort_short({first, end});
      } else {
        sort_segment(segment(end++));
      }
    }
  }

  void sort_short(Range segments) const {
    const KeyRoutines<T>& loops = routines<T>();
    const Segment<T> all(sort_, coding_, {edge(segments.first), edge(segments.end)});
    const Range wanted{sort_.first_wanted, sort_.end_wanted};
    alignas(64) std::array<T, longest_unsurveyed> spare;
    const bool has_negative_zero = loops.encode(all.keys, all.sorted, all.size, coding_);
    if (offsets() == nullptr) {
      loops.sort_rows(all.sorted, spare.data(), segments.size(), sort_.longest, wanted, false);
    }
    for (std::int64_t index = segments.first; index < segments.end && offsets() != nullptr; ++index) {
      const Segment<T> own = segment(index);
      if (own.size > 1) loops.sort_rows(own.sorted, spare.data(), 1, own.size, wanted, false);
    }
    loops.decode(all.sorted, all.size, coding_);
    if (!has_negative_zero) return;
    for (std::int64_t index = segments.first; index < segments.end; ++index) restore_zeros(segment(index));
  }

  const KeySort& sort_;
  Coding<T> coding_;
};

}  // namespace

void sort_keys(const KeySort& sort) {
  with_word(size_of(sort.type), [&]<class T>(T) { Sorter<T>(sort).run(); });
}

}  // namespace streamfuse::cpu
