#include "plan/fuser.hpp"

#include "ir/expr.hpp"
#include "ir/words.hpp"
#include "plan/folds.hpp"

namespace streamfuse::plan {

using detail::Statistic;
using ir::Builder;
using ir::Expr;
using ir::Id;
using ir::Ids;
using ir::Op;

namespace {

Type sum_type(Type type) {
  return is_float(type) ? type : integer_type(8, is_signed(type) || type == Type::boolean);
}

}  // namespace

Fuser::Fuser(Plan& plan, std::span<const Source> sources) : plan_(plan) {
  List<const DType*, 4> stored;
  for (const Source& source : sources) {
    if (source.generator == nullptr) stored.push_back(source.dtype);
  }
  begin_pass(ir::Source::indices, stored);
  if (stored.size() == sources.size()) return;

  const Ids loaded = std::exchange(values_, {});
  std::span<const Id> rest = loaded;
  for (const Source& source : sources) {
    const std::size_t leaves = source.generator == nullptr ? ir::leaf_types(*source.dtype).size() : 0;
    values_.append(leaves > 0 ? Ids(rest.first(leaves))
                              : builder().call(*source.generator, Ids{0}, kernel().captures));
    rest = rest.subspan(leaves);
  }
}

void Fuser::begin_pass(ir::Source source, std::span<const DType* const> inputs) {
  plan_.emplace_back();
  kernel().source = source;
  values_.clear();
  keep_.reset();
  after_scan_ = false;
  has_traced_code_ = false;

  Builder body = builder();
  body.parameter(Type::int64);
  Ids words;
  for (const DType* dtype : inputs) {
    const ir::Port port = kernel().inputs.emplace_back(ir::port_for(*dtype));
    for (std::uint32_t word = 0; word < port.width; ++word) words.push_back(body.parameter(port.word));
  }
  std::span<const Id> rest = words;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    values_.append(ir::unpack(body, *inputs[input], rest));
    rest = rest.subspan(kernel().inputs[input].width);
  }
}

/// The outputs take the current values in order.
void Fuser::end_pass(std::span<const DType* const> outputs) {
  Builder code = builder();
  Ids words;
  std::span<const Id> rest = values_;
  for (const DType* dtype : outputs) {
    kernel().outputs.push_back(ir::port_for(*dtype));
    const std::size_t leaves = ir::leaf_types(*dtype).size();
    words.append(ir::pack(code, *dtype, rest.first(leaves)));
    rest = rest.subspan(leaves);
  }
  if (keep_) {
    begin_finish({}, words);
    words = values_;
  }
  (after_scan_ ? kernel().finish : kernel().body).results = words;
}

/// Only maps fuse after a scan. For anything else its results are stored, and a new pass starts.
void Fuser::leave_scan() {
  if (after_scan_) start_afresh();
}

void Fuser::start_afresh() {
  const DType stored = dtype_of(values_);
  end_pass(std::array{&stored});
  begin_pass(ir::Source::indices, std::array{&stored});
}

DType Fuser::dtype_of(std::span<const Id> values) {
  List<Type> types;
  for (const Id value : values) types.push_back(builder().type(value));
  return ir::dtype_for(types);
}

/// One exact stage makes its whole kernel exact.
void Fuser::note_math_mode(const ir::Closure& closure) {
  kernel().fast_math = closure.fast_math && (kernel().fast_math || !has_traced_code_);
  has_traced_code_ = true;
}

Ids Fuser::call(const ir::Closure& closure, std::span<const Id> arguments) {
  note_math_mode(closure);
  Builder code = builder();
  const auto inline_call = [&] { return code.call(closure, arguments, kernel().captures); };
  if (!keep_ || closure.function.is_harmless()) return inline_call();
  Ids zeros;
  for (const Id result : closure.function.results) {
    zeros.push_back(code.literal(closure.function.type(result), 0));
  }
  return code.call_if(*keep_, zeros, inline_call);
}

void Fuser::keep_if(Id condition) {
  keep_ = keep_ ? builder().apply(Op::bit_and, *keep_, condition) : condition;
}

/// Rejected elements contribute the fold's identity.
Ids Fuser::to_operand(Ids values) {
  if (!keep_) return values;
  Builder body = builder();
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Expr value{body, values[index]};
    values[index] = value.where({body, *keep_}, value.with_bits(kernel().fold.identity[index])).id;
  }
  return values;
}

/// Makes `combine` the kernel's fold, and returns the current element as its operand.
Ids Fuser::accumulate(const ir::Closure& combine) {
  note_math_mode(combine);
  const bool flagged = set_fold(kernel(), combine);
  Builder body = builder();
  Ids operand;
  for (Id index = 0; index < values_.size(); ++index) {
    operand.push_back(body.cast(values_[index], combine.function.type(index)));
  }
  if (flagged) operand.push_back(body.literal(Type::boolean, true));
  return to_operand(operand);
}

/// Ends the body. The current values become the fold's prefix, followed by what was carried.
void Fuser::begin_finish(const Ids& operand, const Ids& carried) {
  ir::Function& body = kernel().body;
  kernel().sink = ir::Sink::scan;
  kernel().filters = keep_.has_value();
  if (keep_) body.results.push_back(*keep_);
  const std::size_t first_value = body.results.size();
  body.results.append(operand);
  body.results.append(carried);
  keep_.reset();
  after_scan_ = true;
  values_.clear();
  for (const Id value : body.results.view().subspan(first_value)) {
    values_.push_back(builder().parameter(body.type(value)));
  }
}

void Fuser::add(const Stage& stage) {
  if (stage.kind != StageKind::map) leave_scan();
  plan_.back().stages.push_back(&stage);
  switch (stage.kind) {
    case StageKind::map: values_ = call(*stage.function, values_); break;
    case StageKind::filter: keep_if(call(*stage.function, values_).front()); break;
    case StageKind::expand: add_expand(stage); break;
    case StageKind::scan:
    case StageKind::exclusive_scan: add_scan(stage); break;
  }
}

/// The initial value is applied to each prefix afterwards, so back ends need not know of it.
void Fuser::add_scan(const Stage& stage) {
  const Ids operand = accumulate(*stage.function);
  kernel().inclusive = stage.kind == StageKind::scan;
  begin_finish(operand, {});

  Builder finish = builder();
  const ir::Fold& fold = kernel().fold;
  Ids arguments;
  for (std::size_t index = 0; index < fold.size(); ++index) {
    arguments.push_back(index < stage.initial.size()
                            ? finish.constant(fold.type(index), stage.initial[index], kernel().captures)
                            : finish.literal(Type::boolean, true));
  }
  arguments.append(values_);
  values_ = finish.call(fold.combine, arguments);
  values_.resize(stage.initial.size());
}

/// One pass stores, for each item that emits anything, where its outputs start and those of its
/// leaves that they read. The next pass runs over the outputs.
void Fuser::add_expand(const Stage& stage) {
  Builder body = builder();
  const Expr asked{body, call(*stage.count, values_).front()};
  if (is_signed(asked.type())) {
    const Expr count = keep_ ? asked.cast(Type::int64).where({body, *keep_}, 0) : asked.cast(Type::int64);
    body.require((count >= 0).id, ir::FaultKind::negative_count, count.id, count.id);
  }
  keep_if(asked.cast(Type::boolean).id);
  set_size_fold(kernel());

  const ir::Function& emit = stage.function->function;
  const Id rank_parameter = emit.parameter_count - 1;
  Ids needed;
  for (Id leaf = 0; leaf < rank_parameter; ++leaf) {
    if (emit.uses(leaf)) needed.push_back(values_[leaf]);
  }
  const DType starts = Type::int64;
  const DType items = needed.empty() ? starts : dtype_of(needed);
  const std::array both{&starts, &items};
  const auto stored = std::span(both).first(needed.empty() ? 1 : 2);
  begin_finish(to_operand({asked.cast(Type::uint64).apply(Op::min, size_limit).id}), needed);
  end_pass(stored);

  begin_pass(ir::Source::expansion, stored);
  plan_.back().stages.push_back(&stage);
  Ids arguments;
  for (Id leaf = 0, next = 1; leaf < rank_parameter; ++leaf) {
    arguments.push_back(emit.uses(leaf) ? values_[next++] : 0);
  }
  arguments.push_back(builder().apply(Op::subtract, 0, values_.front()));
  values_ = call(*stage.function, arguments);
}

void Fuser::collect(const DType& dtype) { end_pass(std::array{&dtype}); }

void Fuser::reduce(const ir::Closure& combine) {
  leave_scan();
  kernel().sink = ir::Sink::reduce;
  kernel().body.results = accumulate(combine);
}

void Fuser::summarize(std::span<const Statistic> statistics) {
  leave_scan();
  Builder body = builder();
  Ids operand;
  List<Member> members;
  const auto add_member = [&](Op op, Id value) {
    operand.push_back(value);
    members.push_back({op, body.type(value)});
  };
  for (const Statistic statistic : statistics) {
    switch (statistic) {
      case Statistic::sum:
        for (const Id leaf : values_) add_member(Op::add, body.cast(leaf, sum_type(body.type(leaf))));
        break;
      case Statistic::count: add_member(Op::add, body.literal(Type::int64, 1)); break;
      case Statistic::min: add_member(Op::min, values_.front()); break;
      case Statistic::max: add_member(Op::max, values_.front()); break;
    }
  }
  if (needs_an_element(statistics)) add_member(Op::bit_or, body.literal(Type::boolean, true));
  set_fold(kernel(), members);
  kernel().sink = ir::Sink::reduce;
  kernel().body.results = to_operand(operand);
}

void Fuser::find() {
  // After a filter, an element's index is not its position.
  if (after_scan_ || keep_) start_afresh();
  Builder body = builder();
  set_fold(kernel(), std::array{Member{Op::min, Type::int64}});
  kernel().sink = ir::Sink::reduce;
  kernel().body.results = {Expr{body, 0}.where({body, values_.front()}, INT64_MAX).id};
}

void Fuser::scatter(ir::Scatter scatter) {
  leave_scan();
  const std::array<DType, 2> dtypes{Type::uint32, builder().type(values_.back())};
  const std::array outputs{dtypes.data(), &dtypes.back()};
  end_pass(std::span(outputs).first(values_.size()));
  kernel().scatter = scatter;
}

bool needs_an_element(std::span<const Statistic> statistics) {
  return std::ranges::any_of(statistics,
                             [](Statistic each) { return each == Statistic::min || each == Statistic::max; });
}

ir::Kernel counting_kernel(const ir::Kernel& kernel) {
  ir::Kernel counting = kernel;
  counting.sink = ir::Sink::reduce;
  counting.filters = false;
  counting.outputs.clear();
  counting.fold = {};
  counting.finish = {};
  counting.body.results = {Builder(counting.body).cast(kernel.body.results.front(), Type::int64)};
  set_fold(counting, std::array{Member{Op::add, Type::int64}});
  return counting;
}

}  // namespace streamfuse::plan
