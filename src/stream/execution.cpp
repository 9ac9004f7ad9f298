#include "stream/execution.hpp"

#include <algorithm>
#include <streamfuse/scope.hpp>

#include "base/fail.hpp"
#include "runtime/counters.hpp"
#include "runtime/data.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::detail {

namespace {

/// The tables that a fold's operator reads, where the host can; null for the others.
List<void*, 4> host_tables(const ir::Kernel& kernel) {
  List<void*, 4> tables(kernel.captures.tables.size(), nullptr);
  if (tables.empty()) return tables;
  for (const ir::Instruction& instruction : kernel.fold.combine.code) {
    if (instruction.op != Op::load) continue;
    tables[instruction.slot()] = kernel.captures.tables[instruction.slot()].data->on(runtime::host());
  }
  return tables;
}

std::int64_t total_size(const ir::Kernel& kernel, ir::Columns totals) {
  return from_bits<std::int64_t>(ir::Interpreter(kernel, {}).reduce(std::move(totals)).front());
}

}  // namespace

Execution::Execution(const Job& job) : device_(*job.device), size_(job.size) {
  for (const Job::Input& input : job.inputs) {
    if (input.array != nullptr) {
      inputs_.push_back(input.array->data->on(device_));
    } else if (device_.is_host()) {
      inputs_.push_back(const_cast<void*>(input.host));
    } else {
      temporaries_.push_back(
          runtime::upload(device_, input.host, byte_count(size_, input.dtype->itemsize())));
      inputs_.push_back(temporaries_.back().get());
    }
  }
  bind(job.plan.front().kernel);
  for (const plan::Pass& next : job.plan.view().subspan(1)) {
    const bool expands = next.kernel.source == ir::Source::expansion;
    Stored stored = store(expands ? ir::expansion_slack : 0);
    parents_ = stored.count;
    size_ = expands ? total_size(*kernel_, std::move(stored.totals)) : stored.count;
    if (size_ >= size_limit) fail(ErrorKind::value, "expand: the counts must add up to less than 2^62");
    temporaries_ = std::move(stored.buffers);
    inputs_.clear();
    for (const runtime::Buffer& buffer : temporaries_) inputs_.push_back(buffer.get());
    bind(next.kernel);
  }
}

void Execution::bind(const ir::Kernel& kernel) {
  kernel_ = &kernel;
  tables_.clear();
  for (const ir::Table& table : kernel.captures.tables) tables_.push_back(table.data->on(device_));
}

runtime::Outcome Execution::run(const ir::Kernel& kernel, std::span<void* const> outputs, std::int64_t bins) {
  if (size_ == 0) return {};
  runtime::tally.launches.fetch_add(1, std::memory_order_relaxed);
  return device_.run({kernel, size_, parents_, inputs_, tables_, outputs, 1, bins});
}

void Execution::reduce_into(std::span<Bits> accumulator) {
  const auto tables = host_tables(*kernel_);
  const ir::Interpreter interpreter(*kernel_, tables);
  interpreter.combine(accumulator, interpreter.reduce(run(*kernel_, {}).totals));
}

/// A filter gets room for every element, unless that is far more than it read or than there is.
/// Then a pass to count them first is cheaper than failing for want of memory.
std::int64_t Execution::output_capacity() {
  if (!kernel_->filters) return size_;
  constexpr std::uint64_t always_worth_it = 256 << 20;
  const std::int64_t read = kernel_->source == ir::Source::expansion ? parents_ : size_;
  const std::uint64_t budget =
      std::min({std::max(always_worth_it, 4 * read * itemsize(kernel_->inputs)),
                device_.info().largest_buffer_bytes, device_.info().memory_bytes / 3});
  if (static_cast<std::uint64_t>(size_) <= budget / itemsize(kernel_->outputs)) return size_;
  const ir::Kernel counting = plan::counting_kernel(*kernel_);
  return total_size(counting, run(counting, {}).totals);
}

Execution::Stored Execution::store(std::int64_t slack) {
  Stored stored;
  stored.capacity = output_capacity();
  List<void*, 2> handles;
  for (const ir::Port& port : kernel_->outputs) {
    stored.buffers.push_back(device_.allocate(byte_count(stored.capacity + slack, port.itemsize())));
    handles.push_back(stored.buffers.back().get());
  }
  runtime::Outcome outcome = run(*kernel_, handles);
  stored.count = outcome.count;
  stored.totals = std::move(outcome.totals);
  return stored;
}

bool Execution::can_store_at(const void* output) const {
  if (!device_.is_host() || kernel_->may_fail()) return false;
  const auto start = reinterpret_cast<std::uintptr_t>(output);
  const std::size_t output_size = itemsize(kernel_->outputs);
  const std::int64_t length = kernel_->source == ir::Source::expansion ? parents_ : size_;
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const auto input = reinterpret_cast<std::uintptr_t>(inputs_[index]);
    const std::size_t input_size = kernel_->inputs[index].itemsize();
    const bool overlaps = input < start + (size_ * output_size) && start < input + (length * input_size);
    if (overlaps && (input != start || input_size != output_size)) return false;
  }
  return true;
}

std::int64_t Execution::store_at(void* output) {
  const InterruptScope whole(nullptr);
  return run(*kernel_, std::array{output}).count;
}

void Execution::scatter_into(void* table, std::int64_t bins) {
  run(*kernel_, List<void*, 2>(kernel_->outputs.size(), table), bins);
}

}  // namespace streamfuse::detail
