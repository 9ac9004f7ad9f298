// Calling a user's lambda with traced elements.
#pragma once

#include <streamfuse/detail/element.hpp>
#include <streamfuse/detail/trace.hpp>
#include <tuple>
#include <type_traits>

namespace streamfuse::detail {

template <class F, class V, class... Extra>
constexpr bool takes_members() {
  if constexpr (is_tuple<V>) {
    return []<template <class...> class Tuple, class... Vs>(std::type_identity<Tuple<Vs...>>) {
      if constexpr (sizeof...(Vs) > 1) return std::is_invocable_v<F&, Vs&..., Extra&...>;
      return false;
    }(std::type_identity<V>{});
  } else {
    return false;
  }
}

/// A tuple is spread over the function's parameters if it has that many.
template <class F, class V, class... Extra>
auto call(F& function, V& item, Extra&... extra) {
  if constexpr (takes_members<F, V, Extra...>()) {
    return std::apply([&](auto&... parts) { return function(parts..., extra...); }, item);
  } else {
    return function(item, extra...);
  }
}

template <class F, class... Elements>
using ResultOf = ElementOf<decltype(call(std::declval<F&>(), std::declval<Traced<Elements>&>()...))>;

/// Records `function` of traced Parameters, with its result converted to the element type Result.
template <class Result, class... Parameters, class F>
Closure trace(F function) {
  using Arguments = std::tuple<Traced<Parameters>...>;
  Leaves<Arguments> parameters = flatten(Arguments{});
  Leaves<Result> results;
  const Traceable run = [](void* context, const Scalar* in, Scalar* out) {
    auto arguments = unflatten<Arguments>(in);
    const auto result = convert_to<Traced<Result>>(std::apply(*static_cast<F*>(context), arguments));
    for (const Scalar& leaf : flatten(result)) *out++ = leaf;
  };
  return record(run, &function, parameters, results);
}

/// The same for a stage's function, which may take a tuple's members one by one.
template <class Result, class... Parameters, class F>
Closure trace_stage(F& function) {
  return trace<Result, Parameters...>([&](auto&... arguments) { return call(function, arguments...); });
}

template <class Accumulator, class F>
Closure trace_operator(F& combine) {
  return trace<Accumulator, Accumulator, Accumulator>([&](auto& a, auto& b) { return combine(a, b); });
}

}  // namespace streamfuse::detail
