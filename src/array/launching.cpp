#include "array/launching.hpp"

#include <algorithm>

#include "array/evaluate.hpp"
#include "ir/words.hpp"
#include "place/placement.hpp"

namespace streamfuse::detail {

using place::Access;
using place::Attempt;
using plan::Flat;
using plan::Fused;
using plan::Rows;
using Role = Access::Role;

namespace {

/// Calls `visit(slot, table)` for the tables that the values' functions captured.
void for_each_captured(const Fused& fused, const auto& visit) {
  for (const Fused::Call& call : fused.calls) {
    std::uint32_t slot = call.first_table;
    for (const ir::Table& table : call.value->function->captures.tables) visit(slot++, table);
  }
}

Access stored_operand(const Value* value, Role role) { return {*value->data, role}; }

/// A step's task, with `operand_of(value, role)` for each value that it touches.
struct StepTask {
  StepTask(const Fused& step, std::span<Value* const> inputs, const runtime::Launch& launch, Device device,
           std::size_t result_bytes, const auto& operand_of)
      : task{.named = device,
             .operands = {},
             .result_bytes = result_bytes,
             .launch = &launch,
             .needs_one_device = !step.inexact.empty()} {
    for (const Value* input : inputs) operands.push_back(operand_of(input, Role::input));
    for (std::size_t slot = 0; slot < launch.kernel.captures.tables.size(); ++slot) {
      operands.push_back({nullptr, 0, Role::table});
    }
    Access* const tables = operands.data() + inputs.size();
    for_each_captured(
        step, [&](std::uint32_t slot, const ir::Table& table) { tables[slot] = {*table.data, Role::table}; });
    for (const auto& [slot, value] : step.tables) tables[slot] = operand_of(value, Role::table);
    task.operands = operands;
    for (const Value* value : step.inexact) {
      if (value->fused_on != nullptr) task.required = value->fused_on;
    }
  }

  List<Access> operands;
  place::Task task;
};

void note_fused(const Fused& step, runtime::Device& device) {
  for (Value* value : step.values) value->was_fused = true;
  for (Value* value : step.inexact) value->fused_on = &device;
}

/// The reduce is now over the partial totals, which lie in as many arrays of its own shape.
void reduce_parts(Value& reduce, Shared<runtime::Data> totals, std::int64_t parts) {
  const Shared<Value> stored =
      plan::make_value(Value::Kind::stored, reduce.dtype, Extents{parts, reduce.size}, reduce.device);
  stored->become_stored(std::move(totals));
  View operand{reduce.whole(), stored};
  operand.layout.shape.push_back(parts);
  operand.layout.strides.push_back(reduce.size);
  reduce.set_operands({&operand, 1});
}

}  // namespace

void store_flat(const Flat& flat, Value& value) {
  const runtime::Launch launch{flat.kernel, value.size};
  const std::size_t bytes = value.bytes();
  const StepTask step(flat, flat.inputs, launch, value.device, bytes, stored_operand);
  value.become_stored(place::run(step.task, [&](Attempt& attempt) {
    attempt.hold_operands();
    runtime::Buffer result = attempt.memory().allocate(bytes);
    attempt.run(flat.kernel, std::array{result.get()});
    note_fused(flat, attempt.device());
    return attempt.result(std::move(result), bytes);
  }));
}

void reduce_flat(const Flat& flat, Value& value) {
  const runtime::Launch launch{flat.kernel, element_count(value.folded())};
  const StepTask step(flat, flat.inputs, launch, value.device, 0, stored_operand);
  runtime::Outcome outcome = place::run(step.task, [&](Attempt& attempt) {
    runtime::Outcome totals = attempt.run(flat.kernel, {});
    note_fused(flat, attempt.device());
    return totals;
  });
  List<Bits> total = value.leaves.view();
  if (total.size() < flat.kernel.fold.size()) total.push_back(to_bits(true));
  const ir::Interpreter interpreter(flat.kernel, {});
  interpreter.combine(total, interpreter.reduce(std::move(outcome.totals)));
  value.become_stored(data_of(scalars_of(value.dtype, total)));
}

void run_rows(const Rows& rows, Device device, const Value* target) {
  List<Shared<runtime::Data>> fresh;
  for (const Value* result : rows.results) {
    fresh.push_back(place::allocate_blank(device, byte_count(rows.parts, result->bytes())));
  }
  const auto is_result = [&](const Value* value) { return std::ranges::count(rows.results, value) > 0; };
  const auto data_of = [&](const Value* result) -> const Shared<runtime::Data>& {
    return fresh[std::ranges::find(rows.results, result) - rows.results.begin()];
  };

  const runtime::Launch launch{.kernel = rows.kernel, .size = rows.count, .row_size = rows.row_size};
  const StepTask step(rows, {}, launch, device, 0, [&](const Value* value, Role role) {
    return is_result(value) ? Access(*data_of(value), Role::target)
                            : stored_operand(value, value == target ? Role::target : role);
  });
  place::run(step.task, [&](Attempt& attempt) {
    attempt.run(rows.kernel, {});
    note_fused(rows, attempt.device());
  });

  // Operands first: one that becomes stored lets go of those that it was computed from.
  List<Value*> results;
  std::ranges::copy_if(rows.values, std::back_inserter(results), is_result);
  if (results.empty()) results = rows.results;
  for (Value* result : results) {
    if (rows.parts > 1) {
      reduce_parts(*result, data_of(result), rows.parts);
    } else {
      result->become_stored(data_of(result));
    }
  }
}

Shared<ir::Closure> closure_of(const Flat& flat) {
  Shared<ir::Closure> closure = share<ir::Closure>(*flat.function);
  auto& tables = closure->captures.tables;
  for_each_captured(flat, [&](std::uint32_t slot, const ir::Table& table) { tables[slot] = table; });
  for (const auto& [slot, value] : flat.tables) {
    tables[slot] = {value->data, tables[slot].port, value->device.get()};
  }
  return closure;
}

Pipeline to_pipeline(const Flat& flat, std::int64_t size, Device device) {
  Shared<ir::Closure> function = closure_of(flat);
  for (ir::Table& table : function->captures.tables) table.named_device = nullptr;
  note_fused(flat, runtime::place_of(device));

  List<Source, 4> sources{index_source(size)};
  for (const Value* input : flat.inputs) {
    sources.push_back(
        {.array = share<Dense>(Dense{input->data, input->dtype, {size}, size, Device()}).as_const()});
  }
  Pipeline pipeline = on(map(zip(sources), std::move(function).as_const()), device);
  if (flat.inexact.empty()) return pipeline;
  return kept_on_host(std::move(pipeline));
}

Value* find_unrepeatable(const Fused& step, const plan::Request& request) {
  if (step.inexact.empty()) return nullptr;
  // A stream is placed later, and a team splits as it likes.
  const bool is_stream = request.form == plan::Form::flat;
  const bool is_unknown = request.device.is_auto() ? is_stream && place::Chooser::of_this_thread().has_gpus()
                                                   : !request.device.get()->members().empty();
  const runtime::Device* device =
      request.device.is_auto() && !is_stream ? nullptr : &runtime::place_of(request.device);
  const plan::Assignment& first = request.assignments.front();
  for (Value* value : step.inexact) {
    if (request.assignments.size() == 1 && first.evaluates() && first.from.value == value) continue;
    if (device == nullptr) device = value->fused_on;
    if (is_unknown || (value->fused_on != nullptr && value->fused_on != device)) return value;
  }
  return nullptr;
}

std::string StepExplainer::explain(const Fused& step, std::span<Value* const> inputs,
                                   const runtime::Launch& launch, Device device,
                                   std::span<const Value* const> results) {
  std::size_t result_bytes = launch.size * itemsize(launch.kernel.outputs);
  for (const Value* result : launch.kernel.outputs.empty() ? results : results.first(0)) {
    result_bytes += result->bytes();
  }
  const StepTask made(step, inputs, launch, device, result_bytes, [&](const Value* value, Role role) {
    if (value->data) return stored_operand(value, role);
    Access pending(nullptr, value->bytes(), role);
    // A result is nowhere yet, and so has nothing to move.
    pending.is_result = std::ranges::count(results, value) > 0;
    pending.made_on = made_on_[value];
    return pending;
  });
  std::string text = explainer_.explain(made.task);
  for (const Value* result : results) made_on_[result] = explainer_.last_memory();
  return text;
}

std::string StepExplainer::explain(const Flat& flat, const Value& value) {
  const bool reduces = flat.kernel.sink == ir::Sink::reduce;
  const std::array results{&value};
  return explain(flat, flat.inputs, {flat.kernel, reduces ? element_count(value.folded()) : value.size},
                 value.device, std::span(results).first(reduces ? 0 : 1));
}

std::string StepExplainer::explain(const Rows& rows, Device device) {
  const List<const Value*> results(rows.results.begin(), rows.results.end());
  return explain(rows, {}, {.kernel = rows.kernel, .size = rows.count, .row_size = rows.row_size}, device,
                 results);
}

std::string StepExplainer::explain(const Flat& flat, const Selection& selection, const DType& dtype) {
  ir::Kernel kernel;
  kernel.sink = ir::Sink::scan;
  kernel.filters = true;
  for (const Value* input : flat.inputs) kernel.inputs.push_back(ir::port_for(input->dtype));
  kernel.outputs.push_back(ir::port_for(dtype));
  kernel.captures = flat.function->captures;
  kernel.body = flat.function->function;
  return explain(flat, flat.inputs, {kernel, selection.elements.layout.size()},
                 selection.elements.value->device, {});
}

}  // namespace streamfuse::detail
