// Control flow inside kernels. Each construct returns a value, which may be any element.
#pragma once

#include <streamfuse/record.hpp>
#include <streamfuse/var.hpp>
#include <tuple>
#include <type_traits>

namespace streamfuse {

namespace detail {

template <class A, class B>
using Either = Traced<Merged<CommonNumber, A, B>>;

/// A loop's state keeps a traced start's type. A C++ number adapts to what the body returns, so
/// that a float sum that starts at 0 is not truncated.
template <class Start, class Next>
using StateNumber = std::conditional_t<is_var<Start>, NumberOf<Start>, CommonNumber<Start, Next>>;

/// Carries a value across the edge of a branch or a loop.
template <class V>
class Variable {
 public:
  explicit Variable(const V& start) : variables_(flatten(start)) { declare(variables_); }

  V get() const {
    Leaves<V> values = variables_;
    read(values);
    return unflatten<V>(values.data());
  }

  template <class Other>
  void set(const Other& value) {
    write(variables_, flatten(convert_to<V>(value)));
  }

 private:
  Leaves<V> variables_;
};

template <class State, class Condition, class Body>
State repeat(State state, Condition& condition, Body& body) {
  if (!is_tracing()) {
    while (Var<bool>(condition(state)).value()) state = convert_to<State>(body(state));
    return state;
  }
  Variable<State> variable(state);
  begin_loop();
  state = variable.get();
  exit_unless(Var<bool>(condition(state)).scalar());
  variable.set(body(state));
  end_loop();
  return variable.get();
}

}  // namespace detail

/// `condition ? a : b`, with both sides evaluated.
template <detail::Operand Condition, class A, class B>
auto select(Condition condition, A a, B b) {
  using Result = detail::Either<A, B>;
  const detail::Scalar flag = Var<bool>(condition).scalar();
  auto chosen = detail::flatten(detail::convert_to<Result>(a));
  const auto others = detail::flatten(detail::convert_to<Result>(b));
  for (std::size_t leaf = 0; leaf < chosen.size(); ++leaf) {
    chosen[leaf] = detail::apply(detail::Op::select, flag, chosen[leaf], others[leaf]);
  }
  return detail::unflatten<Result>(chosen.data());
}

/// `condition ? then() : otherwise()`. The side not taken cannot fail, so this can guard an index.
template <detail::Operand Condition, class Then, class Otherwise>
auto when(const Condition& condition, Then&& then, Otherwise&& otherwise) {
  using Result = detail::Either<decltype(then()), decltype(otherwise())>;
  const Var<bool> flag = condition;
  if (flag.scalar().is_known()) {
    return flag.value() ? detail::convert_to<Result>(then()) : detail::convert_to<Result>(otherwise());
  }
  detail::Variable<Result> result(Result{});
  detail::begin_if(flag.scalar());
  result.set(then());
  detail::end_if();
  detail::begin_if((!flag).scalar());
  result.set(otherwise());
  detail::end_if();
  return result.get();
}

/// `while (condition(state)) state = body(state);`
template <class Start, class Condition, class Body>
auto loop_while(Start start, Condition&& condition, Body&& body) {
  using Next = std::invoke_result_t<Body&, Traced<detail::ElementOf<Start>>&>;
  using State = Traced<detail::Merged<detail::StateNumber, Start, Next>>;
  return detail::repeat(detail::convert_to<State>(start), condition, body);
}

/// `for (index = begin; index < end; ++index) state = body(index, state);`
template <detail::IntegerOperand Begin, detail::IntegerOperand End, class Start, class Body>
auto loop(Begin begin, End end, Start start, Body&& body) {
  using Index = Var<detail::CommonNumber<Begin, End>>;
  using Next = std::invoke_result_t<Body&, Index&, Traced<detail::ElementOf<Start>>&>;
  using State = Traced<detail::Merged<detail::StateNumber, Start, Next>>;
  using Counted = std::pair<Index, State>;
  const Index limit = end;
  auto condition = [&](const Counted& counted) { return counted.first < limit; };
  auto step = [&](Counted counted) {
    const Index next = counted.first + 1;
    return Counted(next, detail::convert_to<State>(body(counted.first, counted.second)));
  };
  return detail::repeat(Counted(begin, detail::convert_to<State>(start)), condition, step).second;
}

}  // namespace streamfuse
