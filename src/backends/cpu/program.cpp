// Shares a launch out in blocks, and calls the compiled loops on them. Block edges depend on the
// kernel and the size alone, so that floats round alike at any thread count.
#include "backends/cpu/program.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>

#include "backends/cpu/emit_kernel.hpp"
#include "backends/cpu/jit.hpp"
#include "backends/cpu/scatter.hpp"
#include "backends/cpu/vector_math.hpp"
#include "base/float_mode.hpp"
#include "ir/lower.hpp"
#include "runtime/relay.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::cpu {

using runtime::Launch;
using runtime::Outcome;
using runtime::Relay;

namespace {

constexpr std::int64_t block_multiple = 64;
constexpr std::int64_t most_blocks = 512;
/// So that an interrupt is seen soon.
constexpr std::int64_t largest_block = 1 << 26;
/// In units of Kernel::cost() times elements: some microseconds, against the cost of sharing it.
constexpr std::int64_t least_block_work = 1 << 20;
constexpr std::int64_t least_block_steps = 1 << 15;
/// A scan's block waits in the cache for the blocks before it.
constexpr std::int64_t scan_block_bytes = 128 << 10;
/// Its bins and operands stay in the first cache.
constexpr std::int64_t scatter_block = 1024;
/// Smaller outputs may still be in the cache when they are next read.
constexpr std::size_t streaming_bytes = 8 << 20;

void call(Entry entry, Frame& frame, const Launch& launch, bool expands) {
  if (expands) {
    const std::span starts(static_cast<const std::int64_t*>(launch.inputs.front()), launch.parents);
    frame.parent = std::ranges::upper_bound(starts, frame.first) - starts.begin() - 1;
  }
  entry(&frame);
  if (frame.fault != 0) {
    ir::raise_fault(static_cast<ir::FaultKind>(frame.fault), frame.fault_value, frame.fault_limit);
  }
}

/// The number of elements to write before every output is aligned, if that ever happens.
std::optional<std::int64_t> unaligned_head(const Launch& launch, std::int64_t output_start) {
  for (std::int64_t head = 0; head < cache_line; ++head) {
    std::uintptr_t low_bits = 0;
    for (std::size_t index = 0; index < launch.outputs.size(); ++index) {
      low_bits |= reinterpret_cast<std::uintptr_t>(launch.outputs[index]) +
                  ((output_start + head) * launch.kernel.outputs[index].itemsize());
    }
    if (low_bits % cache_line == 0) return head;
  }
  return std::nullopt;
}

void call_storing(Entry entry, Frame frame, const Launch& launch, bool expands) {
  const bool is_large = launch.size * itemsize(launch.kernel.outputs) >= streaming_bytes;
  const auto head = is_large ? unaligned_head(launch, frame.output_start) : std::nullopt;
  if (head && frame.count > *head + block_multiple) {
    Frame before = frame;
    before.count = *head;
    if (*head > 0) call(entry, before, launch, expands);
    frame.first += *head;
    frame.output_start += *head;
    frame.count -= *head;
    frame.streaming = 1;
  }
  call(entry, frame, launch, expands);
}

Frame frame_for(const Launch& launch, std::int64_t first, std::int64_t count) {
  return {.first = first,
          .count = count,
          .output_start = first,
          .parents = launch.parents,
          .constants = launch.kernel.captures.constants.data(),
          .inputs = launch.inputs.data(),
          .tables = launch.tables.data(),
          .outputs = launch.outputs.data(),
          .evaluate = evaluate_on_host};
}

LoadedCode build(const ir::Kernel& kernel) {
  const Isa& isa = host_isa();
  const ir::Lowering lowering{.polynomials = isa.kind != IsaKind::sse2, .divide_integers_as_floats = true};
  return load(emit_kernel(ir::lower(kernel, lowering), isa, choose_lanes(kernel, isa)));
}

class Program final : public runtime::Program {
 public:
  explicit Program(const ir::Kernel& kernel)
      : code_(build(kernel)),
        expands_(kernel.source == ir::Source::expansion),
        columns_(scan_columns(kernel)) {
    const auto bytes = static_cast<std::int64_t>(itemsize(kernel.inputs) + itemsize(kernel.outputs));
    least_block_ = round_up(divide_up(least_block_work, 1 + kernel.cost() + (2 * bytes)), block_multiple);
    const auto waiting_bytes = static_cast<std::int64_t>(std::max<std::size_t>(itemsize(columns_), 1));
    scan_block_ =
        std::min(least_block_, round_up(divide_up(scan_block_bytes, waiting_bytes), block_multiple));
  }

  Outcome run(const Launch& launch) const override {
    if (launch.kernel.sink == ir::Sink::scan) return scan(launch);
    if (launch.kernel.source == ir::Source::rows) return run_rows(launch);
    if (launch.kernel.scatter != ir::Scatter::none) return run_scatter(launch);
    const std::int64_t block =
        std::max(least_block_, round_up(std::min(launch.size / most_blocks, largest_block), block_multiple));
    if (launch.kernel.sink == ir::Sink::reduce) return reduce(launch, block);
    for_each_block(launch, block, [&](std::int64_t /*index*/, const Frame& frame) {
      call_storing(body(), frame, launch, expands_);
    });
    return {launch.size};
  }

 private:
  Entry body() const { return (*code_)[0]; }
  Entry finish() const { return (*code_)[1]; }

  static void for_each_block(const Launch& launch, std::int64_t block, const auto& work) {
    const auto task = [&](std::int64_t index) {
      const StandardFloatMode mode;
      const std::int64_t first = index * block;
      work(index, frame_for(launch, first, std::min(block, launch.size - first)));
    };
    runtime::run_tasks(
        divide_up(launch.size, block), std::cref(task),
        launch.kernel.sink == ir::Sink::scan ? runtime::TaskOrder::rising : runtime::TaskOrder::any);
  }

  Outcome run_scatter(const Launch& launch) const {
    scatter(launch, scatter_block,
            [&](std::int64_t first, std::int64_t count, std::span<void* const> outputs) {
              Frame frame = frame_for(launch, first, count);
              frame.output_start = 0;
              frame.outputs = outputs.data();
              call(body(), frame, launch, expands_);
            });
    return {};
  }

  Outcome run_rows(const Launch& launch) const {
    const std::int64_t block =
        std::max(divide_up(least_block_steps, launch.row_size), launch.size / most_blocks);
    for_each_block(launch, launch.kernel.in_order ? launch.size : block,
                   [&](std::int64_t /*index*/, Frame frame) { call(body(), frame, launch, false); });
    return {launch.size};
  }

  Outcome reduce(const Launch& launch, std::int64_t block) const {
    Outcome outcome{0, ir::Columns(launch.kernel.fold.size(), divide_up(launch.size, block))};
    for_each_block(launch, block, [&](std::int64_t index, Frame frame) {
      List<Bits> total(outcome.totals.width());
      frame.fold = total.data();
      call(body(), frame, launch, expands_);
      for (std::size_t member = 0; member < total.size(); ++member) {
        outcome.totals[member][index] = total[member];
      }
    });
    return outcome;
  }

  /// This thread's memory for the columns.
  List<void*> scratch() const {
    struct alignas(cache_line) Line {
      std::array<std::byte, cache_line> bytes;
    };
    thread_local std::vector<Line> lines;
    const std::size_t lines_per_byte = (scan_block_ + block_multiple) / cache_line;
    lines.resize(std::max(lines.size(), lines_per_byte * itemsize(columns_)));
    List<void*> starts;
    Line* next = lines.data();
    for (const ir::Port& column : columns_) {
      starts.push_back(next);
      next += lines_per_byte * column.itemsize();
    }
    return starts;
  }

  void scan_block(const Launch& launch, Relay& relay, std::int64_t index, Frame frame) const {
    const List<void*> columns = scratch();
    Relay::Total total{0, List<Bits>(launch.kernel.fold.size())};
    frame.outputs = columns.data();
    frame.fold = total.fold.data();
    call(body(), frame, launch, expands_);
    total.count = frame.kept;
    if (!relay.pass(index, total) || frame.kept == 0) return;
    frame.first = 0;
    frame.count = frame.kept;
    frame.output_start = total.count;
    frame.inputs = columns.data();
    frame.outputs = launch.outputs.data();
    frame.fold = total.fold.data();
    call_storing(finish(), frame, launch, false);
  }

  Outcome scan(const Launch& launch) const {
    Relay relay(launch);
    for_each_block(launch, scan_block_, [&](std::int64_t index, const Frame& frame) {
      try {
        scan_block(launch, relay, index, frame);
      } catch (...) {
        relay.abandon(index);
        throw;
      }
    });
    return {relay.total().count, ir::Columns(relay.total().fold)};
  }

  LoadedCode code_;
  bool expands_;
  std::vector<ir::Port> columns_;
  std::int64_t least_block_;
  std::int64_t scan_block_;
};

}  // namespace

std::shared_ptr<const runtime::Program> compile(const ir::Kernel& kernel) {
  return std::make_shared<Program>(kernel);
}

}  // namespace streamfuse::cpu
