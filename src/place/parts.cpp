#include "place/parts.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <streamfuse/error.hpp>

#include "base/layout.hpp"
#include "place/side_by_side.hpp"
#include "plan/part_kernel.hpp"
#include "runtime/registry.hpp"
#include "runtime/relay.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::place {

using runtime::Launch;
using runtime::Outcome;
using runtime::Relay;

namespace {

constexpr std::int64_t gpu_lanes = 3;
/// Enough to hide a copy's latency, and little enough that the first upload is soon over.
constexpr double largest_part_bytes = 32 << 20;
constexpr double largest_host_part_bytes = 256 << 20;
constexpr std::int64_t least_rounds = 8;
constexpr std::int64_t shortest_round = 1 << 16;
/// Below this, halving the parts again will not make them fit.
constexpr std::int64_t shortest_tried = 64;

bool scatters(const ir::Kernel& kernel) { return kernel.scatter != ir::Scatter::none; }
bool expands(const ir::Kernel& kernel) { return kernel.source == ir::Source::expansion; }

std::size_t bins_bytes(const Launch& launch) {
  return byte_count(launch.bins, launch.kernel.scatter == ir::Scatter::max ? 4 : 8);
}

/// Half of a GPU's room is left for what its kernels need besides.
std::int64_t choose_round_length(const Launch& launch, std::span<runtime::Data* const> tables,
                                 std::span<const Share> shares) {
  const ir::Kernel& kernel = launch.kernel;
  const auto element =
      static_cast<double>(itemsize(kernel.inputs) + (scatters(kernel) ? 0 : itemsize(kernel.outputs)));
  auto fixed = static_cast<double>(gpu_lanes * bins_bytes(launch));
  for (const runtime::Data* table : tables) fixed += static_cast<double>(table->bytes());

  auto length = static_cast<double>(
      std::min(launch.size, std::max(divide_up(launch.size, least_rounds), shortest_round)));
  for (const Share& share : shares) {
    const DeviceInfo& info = share.device->info();
    const double room = std::min({(static_cast<double>(info.memory_bytes) - fixed) / (2 * gpu_lanes),
                                  static_cast<double>(info.largest_buffer_bytes) / 2,
                                  share.device->is_host() ? largest_host_part_bytes : largest_part_bytes});
    if (element > 0) length = std::min(length, room / element / share.fraction);
  }
  return std::max<std::int64_t>(std::llround(length), std::min(launch.size, shortest_tried));
}

template <class T>
void fold_bins(void* into, const void* part, std::int64_t bins, const auto& combine) {
  const std::span totals(static_cast<T*>(into), bins);
  std::transform(totals.begin(), totals.end(), static_cast<const T*>(part), totals.begin(), combine);
}

/// What the lanes of one launch have in common.
struct Progress {
  Progress(const Launch& launch, std::int64_t parts)
      : folds(launch),
        counts(launch),
        totals(launch.kernel.sink == ir::Sink::reduce ? launch.kernel.fold.size() : 0, parts) {}

  void note_failure(std::int64_t part) {
    folds.abandon(part);
    counts.abandon(part);
    const std::scoped_lock lock(mutex);
    if (part > failed_part) return;
    failed_part = part;
    failure = std::current_exception();
  }

  Relay folds;
  Relay counts;
  ir::Columns totals;
  std::mutex mutex;
  std::atomic<std::int64_t> failed_part = size_limit;
  std::exception_ptr failure;
};

/// Runs one lane's parts. The launch's tables are the host's.
class Runner {
 public:
  Runner(const Launch& launch, const Parts::Lane& lane, Progress& progress)
      : launch_(launch),
        whole_(launch.kernel),
        lane_(lane),
        device_(*lane.device),
        progress_(progress),
        kernel_(whole_) {}

  void run(std::int64_t part, std::int64_t first, std::int64_t count) {
    count_ = count;
    if (count > 0) load(first);
    if (whole_.sink == ir::Sink::reduce) {
      const List<Bits> total = total_of(kernel_.after({}));
      for (std::size_t member = 0; member < total.size(); ++member) {
        progress_.totals[member][part] = total[member];
      }
    } else if (scatters(whole_)) {
      scatter();
    } else {
      store(part, first);
    }
  }

 private:
  void load(std::int64_t first) {
    std::int64_t from = first;
    std::int64_t first_start = 0;
    parents_ = count_;
    if (expands(whole_)) {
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
      void* const host = expands(whole_) && index == 0
                             ? static_cast<void*>(starts_.data())
                             : static_cast<char*>(launch_.inputs[index]) + (from * itemsize);
      inputs_.push_back(device_.is_host() ? host : lane_.inputs[index].get());
      if (!device_.is_host()) device_.upload_aside(inputs_.back(), host, parents_ * itemsize);
    }
  }

  Outcome launch(const ir::Kernel& kernel, std::span<void* const> outputs) {
    if (count_ == 0) return {};
    Outcome outcome =
        device_.run({kernel, count_, parents_, inputs_, lane_.tables, outputs, 1, launch_.bins});
    device_.wait();
    return outcome;
  }

  List<Bits> total_of(const ir::Kernel& kernel) {
    return count_ == 0 ? whole_.fold.identity
                       : ir::Interpreter(whole_, launch_.tables).reduce(launch(kernel, {}).totals);
  }

  void* output_at(std::size_t index, std::int64_t position) const {
    return static_cast<char*>(launch_.outputs[index]) + (position * whole_.outputs[index].itemsize());
  }

  void store(std::int64_t part, std::int64_t first) {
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
  void scatter() {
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

  const Launch& launch_;
  const ir::Kernel& whole_;
  const Parts::Lane& lane_;
  runtime::Device& device_;
  Progress& progress_;
  plan::PartKernel kernel_;
  std::int64_t count_ = 0;
  std::int64_t parents_ = 0;
  List<void*, 4> inputs_;
  std::vector<std::int64_t> starts_;
};

void add_buffers(Parts::Lane& lane, const Launch& launch, std::int64_t length) {
  const ir::Kernel& kernel = launch.kernel;
  runtime::Device& device = *lane.device;
  for (const ir::Port& port : device.is_host() ? std::span<const ir::Port>() : kernel.inputs.view()) {
    lane.inputs.push_back(device.allocate(byte_count(length + ir::expansion_slack, port.itemsize())));
  }
  if (scatters(kernel)) {
    lane.outputs.push_back(device.allocate(bins_bytes(launch)));
  } else if (!device.is_host() || kernel.filters) {
    for (const ir::Port& port : kernel.outputs) {
      lane.outputs.push_back(device.allocate(byte_count(length, port.itemsize())));
    }
  }
}

}  // namespace

Parts::Parts(const Launch& launch, std::span<runtime::Data* const> tables, std::span<const Share> shares)
    : shares_(shares), round_length_(choose_round_length(launch, tables, shares)) {
  host_tables_ = tables_for_fold(launch.kernel, tables, leases_.emplace_back(runtime::host()));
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

void Parts::make_lanes(const Launch& launch, std::span<runtime::Data* const> tables) {
  for (std::size_t share = 0; share < shares_.size(); ++share) {
    runtime::Device& device = *shares_[share].device;
    runtime::Leases& leases = leases_.emplace_back(device);
    List<void*, 4> handles;
    for (runtime::Data* table : tables) handles.push_back(leases.read(*table));
    // Rounding can make a part of the last, shorter round one longer.
    const std::int64_t length = edge(share + 1, round_length_) - edge(share, round_length_) + 1;
    const std::int64_t count =
        device.is_host() ? 1 : std::min(gpu_lanes, divide_up(launch.size, round_length_));
    for (std::int64_t lane = 0; lane < count; ++lane) {
      lanes_.push_back({&device, share, lane, count, handles});
      add_buffers(lanes_.back(), launch, length);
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
  if (scatters(launch.kernel)) std::memset(launch.outputs.front(), 0, bins_bytes(launch));

  const auto run_lane = [&](const Lane& lane) {
    std::int64_t part = 0;
    try {
      Runner runner(whole, lane, progress);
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

List<void*, 4> tables_for_fold(const ir::Kernel& kernel, std::span<runtime::Data* const> tables,
                               runtime::Leases& host) {
  List<void*, 4> handles(tables.size(), nullptr);
  if (tables.empty()) return handles;
  for (const ir::Instruction& instruction : kernel.fold.combine.code) {
    if (instruction.op == ir::Op::load) handles[instruction.slot()] = host.read(*tables[instruction.slot()]);
  }
  return handles;
}

}  // namespace streamfuse::place
