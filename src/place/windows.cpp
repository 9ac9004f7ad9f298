#include "place/windows.hpp"

#include <algorithm>
#include <numeric>

namespace streamfuse::place {

Windows::Windows(const runtime::Launch& launch, std::span<const Access> tables, double memory,
                 runtime::Leases& host)
    : launch_(launch) {
  for (std::size_t slot = 0; slot < tables.size(); ++slot) {
    lengths_.push_back(
        static_cast<std::int64_t>(tables[slot].bytes / launch.kernel.captures.tables[slot].port.itemsize()));
  }
  const auto reaches = plan::reach_of(launch.kernel, 0, 1, lengths_);
  for (std::size_t slot = 0; slot < tables.size(); ++slot) {
    const Access& table = tables[slot];
    const bool is_written = table.role == Access::Role::target;
    const bool is_local = reaches[slot].end - reaches[slot].first < lengths_[slot];
    slides_.push_back(is_written ||
                      (is_local && 8 * static_cast<double>(table.bytes * tables.size()) > memory));
    on_host_.push_back(slides_.back() ? table.handle(host) : nullptr);
    are_written_ |= is_written;
    if (!slides_.back()) whole_bytes_ += static_cast<double>(table.bytes);
  }
}

List<Windows::Window, 4> Windows::of_part(std::int64_t first, std::int64_t end) const {
  List<Window, 4> windows;
  if (std::ranges::count(slides_, true) == 0) return windows;
  const auto reaches = plan::reach_of(launch_.kernel, first, end, lengths_);
  for (std::size_t slot = 0; slot < slides_.size(); ++slot) {
    if (!slides_[slot]) continue;
    const plan::Reach& reach = reaches[slot];
    const std::size_t itemsize = launch_.kernel.captures.tables[slot].port.itemsize();
    windows.push_back({slot, reach.first, static_cast<char*>(on_host_[slot]) + (reach.first * itemsize),
                       (reach.end - reach.first) * itemsize, reach.is_written});
  }
  return windows;
}

std::optional<List<std::size_t, 4>> Windows::sizes_for(std::int64_t round_length, double room) const {
  List<std::size_t, 4> sizes(slides_.size(), 0);
  const std::int64_t end = std::ranges::count(slides_, true) > 0 ? launch_.size : 0;
  for (std::int64_t first = 0; first < end; first += round_length) {
    for (const Window& window : of_part(first, std::min(first + round_length, end))) {
      sizes[window.slot] = std::max(sizes[window.slot], window.bytes);
    }
    if (std::accumulate(sizes.begin(), sizes.end(), 0.0) > room) return std::nullopt;
  }
  return sizes;
}

}  // namespace streamfuse::place
