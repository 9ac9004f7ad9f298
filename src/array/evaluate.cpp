#include "array/evaluate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "ir/words.hpp"
#include "plan/step_cache.hpp"
#include "runtime/counters.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::detail {

using plan::Flat;
using plan::Reading;
using plan::Request;
using plan::Rows;
using runtime::place_of;

namespace {

Shared<runtime::Data> allocate_data(Device device, std::size_t bytes) {
  return share<runtime::Data>(place_of(device), place_of(device).allocate(bytes), bytes);
}

/// Calls `visit(slot, table)` for the tables that the values' functions captured.
void for_each_captured(const plan::Fused& fused, const auto& visit) {
  for (const plan::Fused::Call& call : fused.calls) {
    std::uint32_t slot = call.first_table;
    for (const ir::Table& table : call.value->function->captures.tables) visit(slot++, table);
  }
}

/// A copy of the step's function, with its tables' data.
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
  for (Value* value : flat.values) value->was_fused = true;
  List<Source, 4> sources{index_source(size)};
  for (const Value* input : flat.inputs) {
    sources.push_back(
        {.array = share<Dense>(Dense{input->data, input->dtype, {size}, size, Device()}).as_const()});
  }
  return on(map(zip(sources), std::move(function).as_const()), device);
}

/// Runs a step's kernel, with `data_of(value)` as each value's table.
runtime::Outcome run(const plan::Fused& fused, runtime::Launch launch, runtime::Device& place,
                     const auto& data_of) {
  List<void*> tables;
  for (std::size_t slot = 0; slot < launch.kernel.captures.tables.size(); ++slot) tables.push_back(nullptr);
  for_each_captured(
      fused, [&](std::uint32_t slot, const ir::Table& table) { tables[slot] = table.data->on(place); });
  for (const auto& [slot, value] : fused.tables) tables[slot] = data_of(value)->on(place);
  launch.tables = tables;
  runtime::tally.launches.fetch_add(1, std::memory_order_relaxed);
  runtime::Outcome outcome = place.run(launch);
  for (Value* value : fused.values) value->was_fused = true;
  return outcome;
}

runtime::Outcome run_flat(const Flat& flat, std::int64_t size, runtime::Device& place,
                          std::span<void* const> outputs) {
  List<void*> inputs;
  for (const Value* input : flat.inputs) inputs.push_back(input->data->on(place));
  return run(flat, {.kernel = flat.kernel, .size = size, .inputs = inputs, .outputs = outputs}, place,
             [](const Value* value) { return value->data.get(); });
}

void store_flat(const Flat& flat, Value& value) {
  Shared<runtime::Data> data = allocate_data(value.device, value.bytes());
  run_flat(flat, value.size, data->home(), std::array{data->on(data->home())});
  value.become_stored(std::move(data));
}

void reduce_flat(const Flat& flat, Value& value) {
  runtime::Outcome outcome = run_flat(flat, element_count(value.folded()), place_of(value.device), {});
  List<Bits> total = value.leaves.view();
  if (total.size() < flat.kernel.fold.size()) total.push_back(to_bits(true));
  const ir::Interpreter interpreter(flat.kernel, {});
  interpreter.combine(total, interpreter.reduce(std::move(outcome.totals)));
  value.become_stored(data_of(scalars_of(value.dtype, total)));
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

void run_rows(const Rows& rows, Device device) {
  List<Shared<runtime::Data>> fresh;
  for (const Value* result : rows.results) {
    fresh.push_back(allocate_data(device, byte_count(rows.parts, result->bytes())));
  }
  const auto is_result = [&](const Value* value) { return std::ranges::count(rows.results, value) > 0; };
  const auto data_of = [&](const Value* value) -> const Shared<runtime::Data>& {
    return is_result(value) ? fresh[std::ranges::find(rows.results, value) - rows.results.begin()]
                            : value->data;
  };
  run(rows, {.kernel = rows.kernel, .size = rows.count, .row_size = rows.row_size}, place_of(device),
      data_of);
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

/// Runs kernels until values are stored, or, for `explain`, only says what it would run.
class Evaluator {
 public:
  explicit Evaluator(std::string* report = nullptr) : report_(report) {}

  void evaluate(List<Value*> values, std::string_view reason = "") {
    for (;;) {
      values.erase(
          std::ranges::remove_if(values, [&](const Value* value) { return is_stored(*value); }).begin(),
          values.end());
      if (values.empty()) return;
      if (values.front()->size == 0) {
        if (report_ != nullptr) return;
        values.front()->become_stored(allocate_data(values.front()->device, 0));
      } else if (values.size() > 1 || !reduce_as_stream(*values.front(), reason)) {
        take_step(values, reason);
      }
    }
  }

  /// Stores whatever has to be stored first.
  Shared<plan::Step> prepare(Request request) {
    request.assumed = &assumed_;
    for (;;) {
      Shared<plan::Step> step = plan::find_step(request);
      const auto* first = std::get_if<plan::Prerequisite>(step.get());
      if (first == nullptr) return step;
      evaluate({first->value}, first->reason);
    }
  }

  void note(const plan::Fused& kernel, std::string_view ending, std::size_t bytes_written,
            std::string_view reason) {
    List<std::string_view> names;
    for (const Value* value : kernel.values) names.push_back(value->name);
    if (!ending.empty() || names.empty()) names.push_back(ending.empty() ? "fill" : ending);
    *report_ += fmt::format("kernel {}: {}\n  reads {} bytes, and writes {}\n", ++kernels_,
                            fmt::join(names, ", "), kernel.bytes_read, bytes_written);
    if (!reason.empty()) *report_ += fmt::format("  ends here because {}\n", reason);
  }

 private:
  bool is_stored(const Value& value) const {
    return value.kind == Value::Kind::stored || assumed_.contains(&value);
  }

  /// A reduce to one number is a stream's, which needs one launch however long it is.
  bool reduce_as_stream(Value& value, std::string_view reason) {
    if (value.kind != Value::Kind::reduce || value.size != 1 ||
        element_count(value.folded()) <= plan::most_unrolled) {
      return false;
    }
    const View& operand = value.operands.front().view;
    const auto step = prepare({.shape = operand.layout.shape,
                               .device = value.device,
                               .assignments = {{operand}},
                               .form = plan::Form::flat_if_fast,
                               .consumer = &value});
    const Flat* flat = std::get_if<Flat>(step.get());
    if (flat == nullptr) return false;
    if (report_ != nullptr) {
      note(*flat, value.name, value.bytes(), reason);
      assumed_.insert(&value);
    } else {
      reduce_flat(*flat, value);
    }
    return true;
  }

  void take_step(const List<Value*>& values, std::string_view reason) {
    Value& first = *values.front();
    Request request{.shape = first.shape, .device = first.device, .assignments = {}, .assumed = &assumed_};
    for (Value* value : values) {
      const Reading whole(*value);
      request.assignments.emplace_back(whole, whole);
    }
    const Shared<plan::Step> step = plan::find_step(request);
    if (const auto* earlier = std::get_if<plan::Prerequisite>(step.get())) {
      evaluate({earlier->value}, earlier->reason);
    } else if (report_ != nullptr) {
      note_step(*step, first, reason);
    } else if (const Flat* flat = std::get_if<Flat>(step.get())) {
      store_flat(*flat, first);
    } else {
      run_rows(std::get<Rows>(*step), first.device);
    }
  }

  void note_step(const plan::Step& step, const Value& value, std::string_view reason) {
    assumed_.insert(&value);
    const Rows* rows = std::get_if<Rows>(&step);
    if (rows == nullptr) {
      note(std::get<Flat>(step), "", value.bytes(), reason);
      return;
    }
    std::size_t bytes = 0;
    for (const Value* result : rows->results) bytes += result->bytes();
    assumed_.insert(rows->results.begin(), rows->results.end());
    note(*rows, "", bytes * rows->parts, rows->parts > 1 ? "the reduction is shared out in parts" : reason);
    if (rows->parts > 1) {
      note({{}, static_cast<std::int64_t>(bytes) * rows->parts, {}, {}, {}}, "the parts' totals", bytes,
           reason);
    }
  }

  std::string* report_;
  std::set<const Value*> assumed_;
  int kernels_ = 0;
};

Request flat_request(std::span<const View> views, Device device) {
  Request request{
      .shape = views.front().layout.shape, .device = device, .assignments = {}, .form = plan::Form::flat};
  for (const View& view : views) request.assignments.push_back({view});
  return request;
}

}  // namespace

void evaluate(std::span<Value* const> values) {
  const auto is_pending = [](const Value* value) { return value->kind != Value::Kind::stored; };
  if (std::ranges::any_of(values, is_pending)) Evaluator().evaluate(values);
}

void perform(const Request& request) {
  if (element_count(request.shape) > 0) {
    const auto step = Evaluator().prepare(request);
    const InterruptScope whole(nullptr);
    run_rows(std::get<Rows>(*step), request.device);
  }
}

Pipeline stream_of(std::span<const View> views, Device device) {
  return to_pipeline(std::get<Flat>(*Evaluator().prepare(flat_request(views, device))),
                     views.front().layout.size(), device);
}

Pipeline stream_of(const Selection& selection) {
  const Pipeline both =
      stream_of(std::array{selection.elements, selection.counts}, selection.elements.value->device);
  List<Type> types = ir::leaf_types(selection.elements.value->dtype)
                         .view()
                         .subspan(selection.elements.first_leaf, selection.elements.leaf_count);
  const std::size_t leaves = types.size();
  types.push_back(ir::leaf_types(selection.counts.value->dtype)[selection.counts.first_leaf]);
  const Closure count = compose(types, [](ir::Builder&, auto all) { return ir::Ids{all.back()}; });
  const auto element = [&](ir::Builder&, auto all) { return ir::Ids(all.first(leaves)); };
  if (types.back() == Type::boolean) return map(filter(both, count), compose(types, element));
  types.push_back(Type::int64);
  return expand(both, count, compose(types, element));
}

Closure generator_of(const View& view) {
  Request request = flat_request({&view, 1}, view.value->device);
  request.takes_inputs = false;
  return closure_of(std::get<Flat>(*Evaluator().prepare(request))).as_const();
}

Shared<runtime::Data> data_of(std::span<const Scalar> leaves) {
  const std::size_t size = size_of(leaves.front().type);
  Shared<runtime::Data> data = allocate_data(Device(), size * leaves.size());
  auto* next = static_cast<char*>(data->on(runtime::host()));
  for (const Scalar& leaf : leaves) next = static_cast<char*>(std::memcpy(next, &leaf.bits, size)) + size;
  return data;
}

List<Scalar, 2> scalars_of(const DType& dtype, std::span<const Bits> leaves) {
  List<Scalar, 2> scalars;
  for (const Type type : ir::leaf_types(dtype)) scalars.push_back({leaves[scalars.size()], 0, type});
  return scalars;
}

Dense dense_of(const Array& array) {
  View view = lasting_view_of(array);
  if (!view.layout.is_all_of(view.value->size) || view.value->dtype != array.dtype()) {
    view = view_of(copy_on(array, array.device()));
  }
  evaluate(*view.value);
  return {view.value->data, array.dtype(), view.layout.shape, view.value->size, view.value->device};
}

std::string describe_evaluation(const Array& array) {
  std::string report;
  Evaluator evaluator(&report);
  if (const auto& selection = array.state()->selection) {
    const auto step =
        evaluator.prepare(flat_request(std::array{selection->elements, selection->counts}, array.device()));
    const bool filters =
        ir::leaf_types(selection->counts.value->dtype)[selection->counts.first_leaf] == Type::boolean;
    evaluator.note(std::get<Flat>(*step), filters ? "filter" : "expand",
                   selection->elements.layout.size() * array.dtype().itemsize(), "");
    report +=
        filters ? "  or less, as the mask decides\n" : "  if each count is 1, after a pass for the offsets\n";
  } else {
    evaluator.evaluate({settled(array).storage->value.get()});
  }
  if (!report.empty()) return report;
  const std::string_view origin = array.state()->storage->value->origin;
  return fmt::format("nothing to run: it is stored{}{}\n", origin.empty() ? "" : ", and was computed ",
                     origin);
}

}  // namespace streamfuse::detail
