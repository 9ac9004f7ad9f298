// A sort of host memory, cut into parts that can be sorted anywhere, in any order.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/device.hpp"

namespace streamfuse::place {

/// Some keys, from `first` up to `end`.
struct Stretch {
  std::int64_t first;
  std::int64_t end;

  std::int64_t size() const { return end - first; }
};

/// A part is either whole segments, which are sorted straight into the results, or a run within one
/// segment, which is sorted into a copy and merged at the end.
class SortParts {
 public:
  using Sorter = std::function<void(const runtime::KeySort& on_host)>;

  explicit SortParts(const runtime::KeySort& whole) : whole_(whole) {}

  const runtime::KeySort& whole() const { return whole_; }

  /// The segment that has this key.
  Stretch segment_at(std::int64_t place) const;
  /// The longest part at the start of these keys.
  Stretch first_part(Stretch keys) const;

  /// From any thread. If it throws, those keys may be cut and sorted again.
  void sort(Stretch part, const Sorter& sorter);
  /// Once every key has been in a part.
  void merge();

 private:
  std::span<const std::int64_t> offsets() const;
  runtime::KeySort cut(Stretch part, void* sorted, void* sorted_payload) const;
  void sort_segments(Stretch part, const Sorter& sorter) const;
  void sort_run(Stretch part, const Sorter& sorter);

  const runtime::KeySort& whole_;
  std::mutex mutex_;
  runtime::Buffer run_keys_;
  runtime::Buffer run_payload_;
  std::map<std::int64_t, std::vector<runtime::SortedRun>> runs_;  ///< By the start of their segment.
};

}  // namespace streamfuse::place
