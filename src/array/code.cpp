#include "array/code.hpp"

#include "array/evaluate.hpp"
#include "ir/words.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::detail {

Code::Code(std::span<const Array> operands) : operands_(operands) {
  closure_->fast_math = FastMathScope::is_open();
  for (const Array& operand : operands) {
    Ids& leaves = parameters_.emplace_back();
    for (const Type type : ir::leaf_types(operand.dtype())) leaves.push_back(builder_.parameter(type));
  }
}

Ids Code::Lookup::operator()(const Expr& position) const {
  const ir::Port port = ir::port_for(dtype);
  Ids words;
  for (ir::Id word = 0; word < port.width; ++word) {
    words.push_back(
        position.builder.add({.op = Op::load, .type = port.word, .operands = {position.id, word, slot}}));
  }
  return ir::unpack(position.builder, dtype, words);
}

Code::Lookup Code::table(const Array& array) {
  const GraphLock lock;
  auto& tables = closure_->captures.tables;
  tables.push_back({dense_of(array).data, ir::port_for(array.dtype())});
  return {array.dtype(), static_cast<std::uint32_t>(tables.size() - 1)};
}

Ids Code::call(const Closure& function, std::span<const ir::Id> a, std::span<const ir::Id> b) {
  closure_->fast_math = closure_->fast_math && function->fast_math;
  return builder_.call(*function, joined(a, b), closure_->captures);
}

Ids Code::select(const Expr& condition, Ids a, std::span<const ir::Id> b) {
  for (std::size_t leaf = 0; leaf < a.size(); ++leaf) {
    a[leaf] = builder_.apply(Op::select, condition.id, a[leaf], b[leaf]);
  }
  return a;
}

Ids Code::repeat(Ids state, const std::function<Expr(const Ids&)>& condition,
                 const std::function<Ids(const Ids&)>& body) {
  const auto each = [&](Op op, Ids ids) {
    for (ir::Id& id : ids) id = builder_.apply(op, id);
    return ids;
  };
  const Ids variables = each(Op::variable, std::move(state));
  builder_.apply(Op::begin_loop);
  const Ids current = each(Op::read, variables);
  condition(current).apply(Op::exit_unless);
  const Ids next = body(current);
  for (std::size_t leaf = 0; leaf < next.size(); ++leaf) {
    builder_.apply(Op::write, variables[leaf], next[leaf]);
  }
  builder_.apply(Op::end_loop);
  return each(Op::read, variables);
}

Closure Code::finish(const Ids& results) {
  closure_->function.results = results;
  return std::move(closure_).as_const();
}

Array Code::map(std::string_view name, const DType& dtype, const Ids& results) {
  const Closure function = finish(results);
  const Array mapped = map_arrays(name, operands_, dtype, function);
  if (!function->function.is_harmless()) eval(mapped);
  return mapped;
}

Pipeline zipped(std::span<const Array> arrays) {
  const GraphLock lock;
  List<View, 4> views;
  const Device device = common_device(arrays, "zip");
  // Another device may still be reading pinned memory after the stream's call has returned.
  const bool is_host = runtime::place_of(device).is_host();
  for (const Array& array : arrays) views.push_back(is_host ? view_of(array) : lasting_view_of(array));
  return stream_of(views, device);
}

Array scan_with_restarts(const Array& values, const Array& starts, const Closure& combine) {
  Code pair(std::array{values, starts, values, starts});
  const Ids total = pair.select(pair.number(3), pair[2], pair.call(combine, pair[0], pair[2]));
  const Closure restarting = pair.finish(joined(total, Ids{(pair.number(1) | pair.number(3)).id}));
  Code flagged(std::array{values, starts});
  List<Scalar> ignored;
  for (const ir::Id leaf : joined(flagged[0], flagged[1])) {
    ignored.push_back({0, 0, flagged.expr(leaf).type()});
  }
  const Pipeline totals = scan(zipped(std::array{values, starts}), ignored, restarting, true);
  return array_of(to_dense(map(totals, flagged.finish(flagged[0])), values.dtype()));
}

}  // namespace streamfuse::detail
