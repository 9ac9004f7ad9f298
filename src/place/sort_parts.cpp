#include "place/sort_parts.hpp"

#include <algorithm>

#include "place/staged_sort.hpp"
#include "runtime/registry.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::place {

using runtime::KeySort;
using runtime::SortedRun;

namespace {

void* advanced(void* handle, std::int64_t count, std::size_t width) {
  return handle == nullptr ? nullptr : static_cast<char*>(handle) + (count * width);
}

void add_to_each(std::span<Bits> positions, Bits origin) {
  constexpr std::int64_t block = 1 << 16;
  runtime::run_tasks(divide_up(std::ssize(positions), block), [&](std::int64_t task) {
    const std::span rest = positions.subspan(task * block);
    for (Bits& position : rest.first(std::min<std::size_t>(block, rest.size()))) position += origin;
  });
}

}  // namespace

std::span<const std::int64_t> SortParts::offsets() const {
  return {static_cast<const std::int64_t*>(whole_.offsets), static_cast<std::size_t>(whole_.segments + 1)};
}

Stretch SortParts::segment_at(std::int64_t place) const {
  if (whole_.offsets == nullptr) {
    const std::int64_t length = whole_.size / whole_.segments;
    return {place / length * length, (place / length * length) + length};
  }
  const auto end = std::ranges::upper_bound(offsets(), place);
  return {*std::prev(end), *end};
}

Stretch SortParts::first_part(Stretch keys) const {
  const Stretch segment = segment_at(keys.first);
  if (segment.first < keys.first || segment.end > keys.end) {
    return {keys.first, std::min(segment.end, keys.end)};
  }
  return {keys.first, keys.end == whole_.size ? keys.end : segment_at(keys.end).first};
}

void SortParts::sort(Stretch part, const Sorter& sorter) {
  const Stretch segment = segment_at(part.first);
  if (part.size() < segment.size()) {
    sort_run(part, sorter);
  } else {
    sort_segments(part, sorter);
  }
}

/// The part as one segment, with its results at the same place in these buffers.
KeySort SortParts::cut(Stretch part, void* sorted, void* sorted_payload) const {
  KeySort sort = whole_;
  sort.size = sort.longest = part.size();
  sort.segments = 1;
  sort.offsets = nullptr;
  sort.keys = advanced(whole_.keys, part.first, size_of(sort.type));
  sort.sorted = advanced(sorted, part.first, size_of(sort.type));
  sort.payload = advanced(whole_.payload, part.first, sort.payload_bytes);
  sort.sorted_payload = advanced(sorted_payload, part.first, sort.payload_bytes);
  return sort;
}

void SortParts::sort_segments(Stretch part, const Sorter& sorter) const {
  KeySort sort = cut(part, whole_.sorted, whole_.sorted_payload);
  if (whole_.offsets == nullptr) {
    sort.longest = segment_at(part.first).size();
    sort.segments = sort.size / sort.longest;
    sorter(sort);
    return;
  }
  // Without the empty segments, a part has no more offsets than its keys allow for.
  std::vector<std::int64_t> edges{0};
  sort.longest = 0;
  for (auto edge = std::ranges::upper_bound(offsets(), part.first); edges.back() < sort.size; ++edge) {
    const std::int64_t length = *edge - part.first - edges.back();
    sort.longest = std::max(sort.longest, length);
    if (length > 0) edges.push_back(*edge - part.first);
  }
  sort.segments = std::ssize(edges) - 1;
  sort.offsets = edges.data();
  sorter(sort);
  if (sort.sorted_payload != nullptr && sort.payload == nullptr && part.first > 0) {
    add_to_each(std::span(static_cast<Bits*>(sort.sorted_payload), sort.size), part.first);
  }
}

void SortParts::sort_run(Stretch part, const Sorter& sorter) {
  std::unique_lock lock(mutex_);
  if (!run_keys_) run_keys_ = runtime::host().allocate(byte_count(whole_.size, size_of(whole_.type)));
  if (!run_payload_ && carried_bytes(whole_) > 0) {
    run_payload_ = runtime::host().allocate(byte_count(whole_.size, carried_bytes(whole_)));
  }
  KeySort sort = cut(part, run_keys_.get(), run_payload_.get());
  lock.unlock();

  // Any key of a run may come as late as the wanted places, but none comes earlier than it does in its run.
  sort.first_wanted = 0;
  sorter(sort);

  const std::int64_t start = segment_at(part.first).first;
  const std::int64_t origin = part.first - (whole_.offsets == nullptr ? start : 0);
  lock.lock();
  runs_[start].push_back({part.first, part.first + std::min(part.size(), sort.end_wanted),
                          whole_.payload == nullptr ? origin : 0});
}

void SortParts::merge() {
  std::vector<runtime::KeyMerge> merges;
  for (auto& [start, runs] : runs_) {
    std::ranges::sort(runs, {}, &SortedRun::first);
    const KeySort segment = cut(segment_at(start), whole_.sorted, whole_.sorted_payload);
    merges.push_back({.type = segment.type,
                      .descending = segment.descending,
                      .runs = runs,
                      .keys = run_keys_.get(),
                      .sorted = segment.sorted,
                      .payload = run_payload_.get(),
                      .sorted_payload = segment.sorted_payload,
                      .payload_bytes = segment.payload_bytes,
                      .first_wanted = segment.first_wanted,
                      .end_wanted = segment.end_wanted});
  }
  runtime::run_tasks(std::ssize(merges), [&](std::int64_t task) { runtime::host().merge(merges[task]); });
}

}  // namespace streamfuse::place
