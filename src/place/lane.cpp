#include "place/lane.hpp"

#include <algorithm>

#include "base/layout.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::place {

using runtime::Launch;
using runtime::Outcome;
using runtime::Relay;

namespace {

template <class T>
void fold_bins(void* into, const void* part, std::int64_t bins, const auto& combine) {
  const std::span totals(static_cast<T*>(into), bins);
  std::transform(totals.begin(), totals.end(), static_cast<const T*>(part), totals.begin(), combine);
}

}  // namespace

std::size_t bins_bytes(const Launch& launch) {
  return byte_count(launch.bins, launch.kernel.scatter == ir::Scatter::max ? 4 : 8);
}

void Lane::allocate(const Launch& launch, std::int64_t length, std::span<const std::size_t> window_sizes) {
  const ir::Kernel& kernel = launch.kernel;
  if (!device->is_host()) {
    for (const ir::Port& port : kernel.inputs) {
      inputs.push_back(device->allocate(byte_count(length + ir::expansion_slack, port.itemsize())));
    }
    for (const std::size_t bytes : window_sizes) windows.push_back(device->allocate(bytes));
  }
  if (launch.bins > 0) {
    outputs.push_back(device->allocate(bins_bytes(launch)));
  } else if (!device->is_host() || kernel.filters) {
    for (const ir::Port& port : kernel.outputs) {
      outputs.push_back(device->allocate(byte_count(length, port.itemsize())));
    }
  }
}

Progress::Progress(const Launch& launch, std::int64_t parts)
    : folds(launch),
      counts(launch),
      totals(launch.kernel.sink == ir::Sink::reduce ? launch.kernel.fold.size() : 0, parts) {}

void Progress::note_failure(std::int64_t part) {
  folds.abandon(part);
  counts.abandon(part);
  const std::scoped_lock lock(mutex);
  if (part > failed_part) return;
  failed_part = part;
  failure = std::current_exception();
}

Runner::Runner(const Launch& launch, const Windows& windows, const Lane& lane, Progress& progress)
    : launch_(launch),
      whole_(launch.kernel),
      windows_(windows),
      lane_(lane),
      device_(*lane.device),
      progress_(progress),
      kernel_(whole_, windows.slides()),
      tables_(lane.whole_tables) {}

void Runner::run(std::int64_t part, std::int64_t first, std::int64_t count) {
  count_ = count;
  open_.clear();
  if (count > 0) load(first);
  if (whole_.sink == ir::Sink::reduce) {
    const List<Bits> total = total_of(kernel_.after({}));
    for (std::size_t member = 0; member < total.size(); ++member) {
      progress_.totals[member][part] = total[member];
    }
  } else if (launch_.bins > 0) {
    scatter();
  } else {
    store(part, first);
  }
  for (const Windows::Window& window : open_) {
    if (window.is_written) device_.download_aside(window.host, tables_[window.slot], window.bytes);
  }
}

void* Runner::send(void* host, std::size_t bytes, std::span<const runtime::Buffer> buffers,
                   std::size_t index) {
  if (device_.is_host()) return host;
  if (bytes > 0) device_.upload_aside(buffers[index].get(), host, bytes);
  return buffers[index].get();
}

void Runner::load(std::int64_t first) {
  const bool expands = whole_.source == ir::Source::expansion;
  std::int64_t from = first;
  std::int64_t first_start = 0;
  parents_ = count_;
  if (expands) {
    const std::span starts(static_cast<const std::int64_t*>(launch_.inputs.front()), launch_.parents);
    const auto begin = std::ranges::upper_bound(starts, first) - 1;
    from = begin - starts.begin();
    parents_ = std::ranges::lower_bound(starts, first + count_) - begin;
    first_start = *begin;
    starts_.resize(parents_ + ir::expansion_slack);
    std::transform(begin, begin + parents_, starts_.begin(),
                   [&](std::int64_t start) { return std::max<std::int64_t>(start - first, 0); });
  }
  kernel_.start_at(first, first_start);

  inputs_.clear();
  for (std::size_t index = 0; index < whole_.inputs.size(); ++index) {
    const std::size_t itemsize = whole_.inputs[index].itemsize();
    void* const host = expands && index == 0 ? static_cast<void*>(starts_.data())
                                             : static_cast<char*>(launch_.inputs[index]) + (from * itemsize);
    inputs_.push_back(send(host, parents_ * itemsize, lane_.inputs, index));
  }
  open_ = windows_.of_part(first, first + count_);
  for (const Windows::Window& window : open_) {
    kernel_.slide(window.slot, window.first);
    tables_[window.slot] = send(window.host, window.bytes, lane_.windows, window.slot);
  }
}

Outcome Runner::launch(const ir::Kernel& kernel, std::span<void* const> outputs) {
  if (count_ == 0) return {};
  Outcome outcome =
      device_.run({kernel, count_, parents_, inputs_, tables_, outputs, launch_.row_size, launch_.bins});
  device_.wait();
  return outcome;
}

List<Bits> Runner::total_of(const ir::Kernel& kernel) {
  return count_ == 0 ? whole_.fold.identity
                     : ir::Interpreter(whole_, launch_.tables).reduce(launch(kernel, {}).totals);
}

void* Runner::output_at(std::size_t index, std::int64_t position) const {
  return static_cast<char*>(launch_.outputs[index]) + (position * whole_.outputs[index].itemsize());
}

void Runner::store(std::int64_t part, std::int64_t first) {
  Relay::Total before;
  if (whole_.fold.size() > 0) {
    before.fold = total_of(kernel_.total());
    if (!progress_.folds.pass(part, before)) return;
  }
  List<void*, 2> outputs;
  for (std::size_t index = 0; index < whole_.outputs.size(); ++index) {
    outputs.push_back(lane_.outputs.empty() ? output_at(index, first) : lane_.outputs[index].get());
  }
  const std::int64_t written = launch(kernel_.after(before.fold), outputs).count;
  Relay::Total start{whole_.filters ? written : first, {}};
  if (whole_.filters && !progress_.counts.pass(part, start)) return;
  for (std::size_t index = 0; written > 0 && index < lane_.outputs.size(); ++index) {
    device_.download_aside(output_at(index, start.count), outputs[index],
                           written * whole_.outputs[index].itemsize());
  }
}

/// Only integers are scattered in parts, so the order in which the parts arrive does not matter.
void Runner::scatter() {
  if (count_ == 0) return;
  void* const table = lane_.outputs.front().get();
  launch(kernel_.after({}), List<void*, 2>(whole_.outputs.size(), table));
  const runtime::Buffer bins = runtime::host().allocate(bins_bytes(launch_));
  device_.download_aside(bins.get(), table, bins_bytes(launch_));
  const std::scoped_lock lock(progress_.mutex);
  if (whole_.scatter == ir::Scatter::max) {
    fold_bins<std::uint32_t>(launch_.outputs.front(), bins.get(), launch_.bins, std::ranges::max);
  } else {
    fold_bins<std::uint64_t>(launch_.outputs.front(), bins.get(), launch_.bins, std::plus());
  }
}

}  // namespace streamfuse::place
