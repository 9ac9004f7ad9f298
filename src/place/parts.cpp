#include "place/parts.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.hpp"
#include "place/side_by_side.hpp"
#include "runtime/registry.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::place {

using runtime::Launch;
using runtime::Outcome;

namespace {

constexpr std::int64_t gpu_lanes = 3;
/// Enough to hide a copy's latency, and little enough that the first upload is soon over.
constexpr double largest_part_bytes = 32 << 20;
constexpr double largest_host_part_bytes = 256 << 20;
constexpr std::int64_t least_rounds = 8;
constexpr std::int64_t shortest_round = 1 << 16;
/// Below this, halving the parts again will not make them fit.
constexpr std::int64_t shortest_tried = 64;

const DeviceInfo& smallest_gpu(std::span<const Share> shares) {
  const auto memory = [](const Share& each) {
    return std::pair(each.device->is_host(), each.device->info().memory_bytes);
  };
  return std::ranges::min(shares, {}, memory).device->info();
}

}  // namespace

/// A part that writes a window must have finished before the next one reads it.
std::int64_t Parts::lanes_of(const runtime::Device& device) const {
  return device.is_host() || windows_.are_written() ? 1 : gpu_lanes;
}

/// A third is for its inputs and outputs, a third for its windows, and a third for what kernels need besides.
double Parts::room() const {
  const double lanes = windows_.are_written() ? 1 : gpu_lanes;
  return std::min((static_cast<double>(smallest_.memory_bytes) - windows_.whole_bytes()) / (3 * lanes),
                  static_cast<double>(smallest_.largest_buffer_bytes) / 2);
}

std::int64_t Parts::choose_round_length(const Launch& launch) const {
  const ir::Kernel& kernel = launch.kernel;
  const auto element =
      static_cast<double>(itemsize(kernel.inputs) + (launch.bins > 0 ? 0 : itemsize(kernel.outputs)));
  auto length = static_cast<double>(
      std::min(launch.size, std::max(divide_up(launch.size, least_rounds), shortest_round)));
  for (const Share& share : shares_) {
    const double bytes =
        share.device->is_host() ? largest_host_part_bytes : std::min(room(), largest_part_bytes);
    if (element > 0) length = std::min(length, bytes / element / share.fraction);
  }
  std::int64_t chosen = std::max<std::int64_t>(std::llround(length), std::min(launch.size, shortest_tried));
  while (chosen > 1 && !windows_.sizes_for(chosen, room())) chosen /= 2;
  return chosen;
}

Parts::Parts(const Launch& launch, std::span<const Access> tables, std::span<const Share> shares)
    : shares_(shares),
      smallest_(smallest_gpu(shares)),
      host_tables_(tables_for_fold(launch.kernel, tables, leases_.emplace_back(runtime::host()))),
      windows_(launch, tables, static_cast<double>(smallest_.memory_bytes), leases_.front()),
      round_length_(choose_round_length(launch)) {
  for (;; round_length_ /= 2) {
    try {
      make_lanes(launch, tables);
      return;
    } catch (const Error& error) {
      // Another process may hold some of the memory.
      if (error.kind() != ErrorKind::memory || round_length_ <= shortest_tried) throw;
      lanes_.clear();
    }
  }
}

std::int64_t Parts::edge(std::size_t share, std::int64_t length) const {
  if (share == shares_.size()) return length;
  double before = 0;
  for (const Share& each : shares_.first(share)) before += each.fraction;
  return std::min<std::int64_t>(std::llround(before * static_cast<double>(length)), length);
}

void Parts::make_lanes(const Launch& launch, std::span<const Access> tables) {
  const auto window_sizes = windows_.sizes_for(round_length_, std::max(2 * room(), 0.0));
  if (!window_sizes) {
    fail(ErrorKind::memory,
         "out of memory on {}: this work reaches across arrays that its {} bytes cannot hold, so it cannot "
         "run in "
         "chunks; use auto or the cpu",
         smallest_.name, smallest_.memory_bytes);
  }
  for (std::size_t share = 0; share < shares_.size(); ++share) {
    runtime::Device& device = *shares_[share].device;
    runtime::Leases& leases = leases_.emplace_back(device);
    List<void*, 4> handles;
    for (const Access& table : tables) {
      handles.push_back(windows_.slides()[handles.size()] ? nullptr : table.handle(leases));
    }
    // Held while the lanes take theirs, so that the kernels find room even on a crowded device.
    const runtime::Buffer spare =
        device.allocate(device.is_host() ? 0 : std::min<std::int64_t>(round_length_ + 1024, 4 << 20));
    // Rounding can make a part of the last, shorter round one longer.
    const std::int64_t length = edge(share + 1, round_length_) - edge(share, round_length_) + 1;
    const std::int64_t count = std::min(lanes_of(device), divide_up(launch.size, round_length_));
    for (std::int64_t lane = 0; lane < count; ++lane) {
      lanes_.push_back({&device, share, lane, count, handles});
      lanes_.back().allocate(launch, length, *window_sizes);
    }
    // Fresh buffers may have been freed by kernels that are still running.
    device.wait();
  }
}

Outcome Parts::run(const Launch& launch) {
  Launch whole = launch;
  whole.tables = host_tables_;
  const std::int64_t rounds = divide_up(launch.size, round_length_);
  const auto shares = std::ssize(shares_);
  Progress progress(whole, rounds * shares);
  if (launch.bins > 0) std::memset(launch.outputs.front(), 0, bins_bytes(launch));

  const auto run_lane = [&](const Lane& lane) {
    std::int64_t part = 0;
    try {
      Runner runner(whole, windows_, lane, progress);
      for (std::int64_t round = lane.first_round; round < rounds; round += lane.round_step) {
        part = (round * shares) + static_cast<std::int64_t>(lane.share);
        if (part > progress.failed_part) return;
        runtime::check_interrupt();
        const std::int64_t start = round * round_length_;
        const std::int64_t length = std::min(round_length_, launch.size - start);
        const std::int64_t first = edge(lane.share, length);
        runner.run(part, start + first, edge(lane.share + 1, length) - first);
      }
    } catch (...) {
      progress.note_failure(part);
    }
  };
  const std::stop_source stop;
  const std::stop_callback on_stop(stop.get_token(), [&] { progress.note_failure(-1); });
  side_by_side(lanes_.size(), stop, [&](std::size_t lane) { run_lane(lanes_[lane]); });
  if (progress.failure) std::rethrow_exception(progress.failure);

  if (launch.kernel.sink == ir::Sink::reduce) return {0, std::move(progress.totals)};
  return {launch.kernel.filters ? progress.counts.total().count : launch.size,
          ir::Columns(progress.folds.total().fold)};
}

List<void*, 4> tables_for_fold(const ir::Kernel& kernel, std::span<const Access> tables,
                               runtime::Leases& host) {
  List<void*, 4> handles(tables.size(), nullptr);
  if (tables.empty()) return handles;
  for (const ir::Instruction& instruction : kernel.fold.combine.code) {
    if (instruction.op == ir::Op::load) handles[instruction.slot()] = tables[instruction.slot()].handle(host);
  }
  return handles;
}

}  // namespace streamfuse::place
