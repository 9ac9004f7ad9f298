#include "stream/execution.hpp"

#include <algorithm>
#include <streamfuse/scope.hpp>

#include "base/fail.hpp"
#include "place/explain.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::detail {

using place::Access;
using place::Attempt;
using Role = Access::Role;

namespace {

std::int64_t total_size(const ir::Kernel& kernel, ir::Columns totals) {
  return from_bits<std::int64_t>(ir::Interpreter(kernel, {}).reduce(std::move(totals)).front());
}

void add_inputs(List<Access, 4>& operands, const Job& job) {
  for (const Job::Input& input : job.inputs) {
    operands.push_back(input.array != nullptr
                           ? Access(*input.array->data, Role::input)
                           : Access(input.host, byte_count(job.size, input.dtype->itemsize()), Role::input));
  }
}

void add_tables(List<Access, 4>& operands, const ir::Kernel& kernel) {
  for (const ir::Table& table : kernel.captures.tables) operands.push_back({*table.data, Role::table});
}

/// It sticks at the limit, since a filter may keep few of more elements than any memory could hold.
std::size_t most_bytes(std::int64_t size, std::span<const ir::Port> ports) {
  const std::size_t each = std::max<std::size_t>(itemsize(ports), 1);
  return std::min<std::size_t>(size, size_limit / each) * itemsize(ports);
}

}  // namespace

Execution::Execution(const Job& job) : job_(job), kernel_(&job.plan.front().kernel), size_(job.size) {
  add_inputs(operands_, job);
  add_tables(operands_, *kernel_);
  for (const plan::Pass& next : job.plan.view().subspan(1)) {
    const bool expands = next.kernel.source == ir::Source::expansion;
    Stored stored = store(expands ? ir::expansion_slack : 0);
    parents_ = stored.count;
    size_ = expands ? total_size(*kernel_, std::move(stored.totals)) : stored.count;
    if (size_ >= size_limit) fail(ErrorKind::value, "expand: the counts must add up to less than 2^62");

    kernel_ = &next.kernel;
    intermediates_ = std::move(stored.columns);
    operands_.clear();
    for (const Shared<runtime::Data>& column : intermediates_) operands_.push_back({*column, Role::input});
    add_tables(operands_, *kernel_);
  }
}

place::Task Execution::task_for(const runtime::Launch& launch, std::size_t result_bytes) const {
  return {.named = job_.device,
          .operands = operands_,
          .result_bytes = result_bytes,
          .launch = &launch,
          .required = job_.required};
}

void Execution::reduce_into(std::span<Bits> accumulator) const {
  ir::Columns totals;
  if (size_ > 0) {
    const runtime::Launch launch{*kernel_, size_, parents_};
    totals =
        place::run(task_for(launch, 0), [&](Attempt& attempt) { return attempt.run(*kernel_, {}).totals; });
  }
  runtime::Leases host(runtime::host());
  const auto handles =
      place::tables_for_fold(*kernel_, operands_.view().subspan(kernel_->inputs.size()), host);
  const ir::Interpreter interpreter(*kernel_, handles);
  interpreter.combine(accumulator, interpreter.reduce(std::move(totals)));
}

/// A filter gets room for every element, unless that is far more than it read or than there is.
/// Then a pass to count them first is cheaper than failing for want of memory.
std::int64_t Execution::output_capacity(Attempt& attempt) const {
  if (!kernel_->filters) return size_;
  constexpr std::uint64_t always_worth_it = 256 << 20;
  const std::int64_t read = kernel_->source == ir::Source::expansion ? parents_ : size_;
  const DeviceInfo& memory = attempt.memory().info();
  const std::uint64_t budget = std::min({std::max(always_worth_it, 4 * read * itemsize(kernel_->inputs)),
                                         memory.largest_buffer_bytes, memory.memory_bytes / 3});
  if (static_cast<std::uint64_t>(size_) <= budget / itemsize(kernel_->outputs)) return size_;

  const ir::Kernel counting = plan::counting_kernel(*kernel_);
  return total_size(counting, attempt.run(counting, {}).totals);
}

Execution::Stored Execution::store_in(Attempt& attempt, std::int64_t slack, bool is_kept) const {
  runtime::Device& memory = attempt.memory();
  if (size_ > 0) attempt.hold_operands();
  const std::int64_t capacity = output_capacity(attempt);
  List<runtime::Buffer, 2> buffers;
  List<void*, 2> handles;
  for (const ir::Port& port : kernel_->outputs) {
    buffers.push_back(memory.allocate(byte_count(capacity + slack, port.itemsize())));
    handles.push_back(buffers.back().get());
  }
  runtime::Outcome outcome = size_ > 0 ? attempt.run(*kernel_, handles) : runtime::Outcome();

  Stored stored{{}, outcome.count, std::move(outcome.totals)};
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const std::size_t bytes = (stored.count + slack) * kernel_->outputs[index].itemsize();
    // A few survivors should not hold on to the room that was made for all.
    if (is_kept && stored.count < capacity / 8) {
      runtime::Buffer fitted = memory.allocate(bytes);
      if (bytes > 0) memory.copy(fitted.get(), buffers[index].get(), bytes);
      buffers[index] = std::move(fitted);
    }
    stored.columns.push_back(attempt.result(std::move(buffers[index]), bytes));
  }
  return stored;
}

Execution::Stored Execution::store(std::int64_t slack) const {
  const runtime::Launch launch{*kernel_, size_, parents_};
  const bool is_last = kernel_ == &job_.plan.back().kernel;
  return place::run(task_for(launch, most_bytes(size_, kernel_->outputs)),
                    [&](Attempt& attempt) { return store_in(attempt, slack, is_last); });
}

/// Whether nothing can go wrong half way, and no input is overwritten before it is read.
bool Execution::can_store_at(const void* output, const Attempt& attempt) const {
  if (output == nullptr || size_ == 0 || !attempt.memory().is_host() || kernel_->may_fail()) return false;
  const auto start = reinterpret_cast<std::uintptr_t>(output);
  const std::size_t output_size = itemsize(kernel_->outputs);
  for (std::size_t index = 0; index < kernel_->inputs.size(); ++index) {
    const Access& operand = operands_[index];
    if (operand.data != nullptr && !operand.data->is_on_host()) continue;
    const auto input =
        reinterpret_cast<std::uintptr_t>(operand.data != nullptr ? operand.data->on_host() : operand.host);
    const bool overlaps = input < start + (size_ * output_size) && start < input + operand.bytes;
    const bool is_in_step =
        input == start && kernel_->inputs[index].itemsize() == output_size && !attempt.is_in_parts();
    if (overlaps && !is_in_step) return false;
  }
  return true;
}

Execution::Stored Execution::store_for_host(void* output) const {
  const runtime::Launch launch{*kernel_, size_, parents_};
  place::Task task = task_for(launch, most_bytes(size_, kernel_->outputs));
  task.result_goes_home = true;
  return place::run(task, [&](Attempt& attempt) {
    if (!can_store_at(output, attempt)) return store_in(attempt, 0, false);
    const InterruptScope whole(nullptr);
    return Stored{{}, attempt.run(*kernel_, std::array{output}).count};
  });
}

Shared<runtime::Data> Execution::scatter(std::int64_t bins, std::size_t bytes) const {
  const runtime::Launch launch{.kernel = *kernel_, .size = size_, .parents = parents_, .bins = bins};
  return place::run(task_for(launch, bytes), [&](Attempt& attempt) {
    runtime::Buffer table = attempt.memory().allocate(bytes);
    attempt.run(*kernel_, List<void*, 2>(kernel_->outputs.size(), table.get()));
    return attempt.result(std::move(table), bytes);
  });
}

std::pair<std::vector<std::string>, std::string> explain_placement(const Job& job) {
  place::Explainer explainer;
  std::vector<std::string> texts;
  for (const plan::Pass& pass : job.plan) {
    List<Access, 4> operands;
    if (texts.empty()) {
      add_inputs(operands, job);
    } else {
      for (const ir::Port& port : pass.kernel.inputs) {
        operands.push_back(explainer.last_result(most_bytes(job.size, {&port, 1}), Role::input));
      }
    }
    add_tables(operands, pass.kernel);
    const runtime::Launch launch{pass.kernel, std::max<std::int64_t>(job.size, 1), job.size};
    texts.push_back(explainer.explain({.named = job.device,
                                       .operands = operands,
                                       .result_bytes = most_bytes(job.size, pass.kernel.outputs),
                                       .launch = &launch}));
  }
  return {texts, explainer.device_names(job.device)};
}

}  // namespace streamfuse::detail
