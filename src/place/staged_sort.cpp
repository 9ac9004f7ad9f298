#include "place/staged_sort.hpp"

#include <algorithm>
#include <utility>

#include "place/sort_in_parts.hpp"

namespace streamfuse::place {

using runtime::KeySort;

namespace {

struct Handle {
  void* KeySort::* field;
  std::size_t width;  ///< 0 if it is not used.
  std::int64_t count;
  bool is_input;
};

std::array<Handle, 5> handles_of(const KeySort& sort) {
  const std::size_t key = size_of(sort.type);
  return {{{&KeySort::keys, key, sort.size, true},
           {&KeySort::payload, sort.payload != nullptr ? carried_bytes(sort) : 0, sort.size, true},
           {&KeySort::offsets, sort.offsets != nullptr ? sizeof(std::int64_t) : 0, sort.segments + 1, true},
           {&KeySort::sorted, sort.sorted != nullptr ? key : 0, sort.size, false},
           {&KeySort::sorted_payload, carried_bytes(sort), sort.size, false}}};
}

}  // namespace

std::size_t sort_footprint(const KeySort& sort) {
  std::size_t bytes = 0;
  for (const Handle& handle : handles_of(sort)) bytes += byte_count(handle.count, handle.width);
  // A radix sort moves between the results and a spare copy. Its list of spans, or CUB's own scratch, takes
  // under a byte for each key.
  bytes += byte_count(sort.size,
                      ((sort.sorted != nullptr ? 1 : 2) * size_of(sort.type)) + carried_bytes(sort) + 1);
  // It counts 256 digits for each chunk of a long segment, in at most 2,048 chunks at a time.
  const std::int64_t chunks = (sort.size / 128) + std::min(sort.segments, sort.size / 64) + 1;
  bytes += byte_count(std::min<std::int64_t>(chunks, 2048), 256 * sizeof(std::int64_t));
  // The pool rounds each buffer up.
  return bytes + (bytes / 8) + (8 << 10);
}

void StagedSort::run(const KeySort& on_host) {
  const std::array handles = handles_of(on_host);
  KeySort there = on_host;
  bool has_allocated = false;
  for (std::size_t index = 0; index < handles.size(); ++index) {
    Slot& slot = slots_[index];
    const std::size_t bytes = byte_count(handles[index].count, handles[index].width);
    if (bytes > slot.bytes) {
      slot = {};
      slot = {device_.allocate(bytes), bytes};
      has_allocated = true;
    }
    there.*handles[index].field = bytes > 0 ? slot.buffer.get() : nullptr;
  }
  if (has_allocated) device_.wait();

  for (const auto& [field, width, count, is_input] : handles) {
    if (is_input && width > 0) device_.upload_aside(there.*field, on_host.*field, count * width);
  }
  {
    const std::scoped_lock lock(turn_);
    device_.sort(there);
    device_.wait();
  }
  const std::int64_t wanted =
      on_host.segments == 1 ? std::min(on_host.size, on_host.end_wanted) : on_host.size;
  for (const auto& [field, width, count, is_input] : handles) {
    if (!is_input && width > 0) device_.download_aside(on_host.*field, there.*field, wanted * width);
  }
}

}  // namespace streamfuse::place
