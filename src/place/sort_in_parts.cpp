// Which device sorts which keys, and how many at a time.
#include "place/sort_in_parts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <streamfuse/error.hpp>

#include "place/side_by_side.hpp"
#include "place/sort_parts.hpp"
#include "place/staged_sort.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::place {

using runtime::KeySort;

namespace {

/// A GPU's threads: one can upload while another sorts and a third downloads.
constexpr std::int64_t most_lanes = 3;
/// A device with no room for parts of this many keys is out of memory.
constexpr std::int64_t shortest_part = 256;
/// A share is cut for the sake of overlap into this many parts, if each is worth its launches.
constexpr std::int64_t overlapped_parts = 4;
constexpr std::int64_t shortest_overlapped = 1 << 20;

/// The most keys, up to `length`, that each lane of `sharers` shares can have on the device at once.
std::int64_t fitting_length(const KeySort& whole, std::int64_t length, const DeviceInfo& info,
                            std::int64_t sharers) {
  const std::size_t room = info.memory_bytes / 4 * 3 / (most_lanes * sharers);
  const std::size_t widest =
      whole.offsets != nullptr ? sizeof(std::int64_t) : std::max(size_of(whole.type), carried_bytes(whole));
  KeySort part = whole;
  part.sorted = whole.keys;  // A run always keeps its keys.
  for (part.size = length; part.size > shortest_part; part.size -= part.size / 16) {
    part.segments = whole.offsets != nullptr ? std::min(whole.segments, part.size)
                                             : divide_up(part.size, whole.size / whole.segments);
    if (sort_footprint(part) <= room && part.size * widest <= info.largest_buffer_bytes / 2) break;
  }
  return part.size;
}

/// One device's keys, which its lanes take a part at a time.
class ShareSorter {
 public:
  ShareSorter(SortParts& parts, runtime::Device& device, Stretch keys, std::int64_t sharers)
      : parts_(parts), device_(device), left_{keys}, length_(keys.size()) {
    if (device.is_host()) return;
    const KeySort& whole = parts.whole();
    const std::int64_t fitting = fitting_length(whole, keys.size(), device.info(), sharers);
    // Overlap is not worth a merge that could be done without.
    length_ = std::min(fitting, std::max({divide_up(keys.size(), overlapped_parts), shortest_overlapped,
                                          whole.longest <= fitting ? whole.longest : 0}));
    lanes_ = std::min(most_lanes, divide_up(keys.size(), length_));
  }

  void run(const std::stop_token& cancel) {
    for (;; length_ /= 2) {
      try {
        // All the lanes stop and free their buffers before any tries again.
        const std::stop_source stop;
        side_by_side(lanes_, stop, [&](std::size_t /*lane*/) { run_lane(cancel, stop.get_token()); });
        return;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::memory || length_ <= shortest_part) throw;
      }
    }
  }

 private:
  void run_lane(const std::stop_token& cancel, const std::stop_token& stop) {
    StagedSort staged(device_, turn_);
    const auto sorter = [&](const KeySort& sort) {
      device_.is_host() ? device_.sort(sort) : staged.run(sort);
    };
    while (!cancel.stop_requested() && !stop.stop_requested()) {
      runtime::check_interrupt();
      const std::optional<Stretch> part = take();
      if (!part) return;
      try {
        parts_.sort(*part, sorter);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        left_.push_back(*part);
        throw;
      }
    }
  }

  std::optional<Stretch> take() {
    const std::scoped_lock lock(mutex_);
    if (left_.empty()) return std::nullopt;
    Stretch& keys = left_.back();
    const Stretch part = parts_.first_part({keys.first, std::min(keys.end, keys.first + length_)});
    keys.first = part.end;
    if (keys.size() == 0) left_.pop_back();
    return part;
  }

  SortParts& parts_;
  runtime::Device& device_;
  std::mutex turn_;
  std::mutex mutex_;
  std::vector<Stretch> left_;
  std::int64_t length_;
  std::int64_t lanes_ = 1;
};

/// Where each share starts, and the last ends. One that is near the edge of a segment moves there, since a
/// little imbalance costs less than a merge.
std::vector<std::int64_t> share_edges(const SortParts& parts, std::span<const Share> shares) {
  const std::int64_t size = parts.whole().size;
  const std::int64_t slack = size / (32 * std::ssize(shares));
  std::vector<std::int64_t> edges{0};
  double before = 0;
  for (const Share& share : shares.first(shares.size() - 1)) {
    before += share.fraction;
    const auto place = std::min(static_cast<std::int64_t>(before * static_cast<double>(size)), size - 1);
    const auto [first, end] = parts.segment_at(place);
    const std::int64_t nearest = place - first <= end - place ? first : end;
    edges.push_back(std::abs(nearest - place) <= slack ? nearest : place);
  }
  edges.push_back(size);
  return edges;
}

}  // namespace

void sort_in_parts(const KeySort& sort, std::span<const Share> shares) {
  if (sort.first_wanted >= sort.end_wanted) return;
  SortParts parts(sort);
  const std::vector<std::int64_t> edges = share_edges(parts, shares);
  // This thread takes the host's shares in turn, since each uses all the workers.
  std::vector<std::vector<std::size_t>> shares_of_thread(1);
  for (std::size_t share = 0; share < shares.size(); ++share) {
    if (edges[share] == edges[share + 1]) continue;
    (shares[share].device->is_host() ? shares_of_thread.front() : shares_of_thread.emplace_back())
        .push_back(share);
  }
  const std::stop_source stop;
  side_by_side(shares_of_thread.size(), stop, [&](std::size_t thread) {
    for (const std::size_t share : shares_of_thread[thread]) {
      runtime::Device* const device = shares[share].device;
      ShareSorter(parts, *device, {edges[share], edges[share + 1]},
                  std::ranges::count(shares, device, &Share::device))
          .run(stop.get_token());
    }
  });
  parts.merge();
}

}  // namespace streamfuse::place
