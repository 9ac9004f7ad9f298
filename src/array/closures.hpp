// Closures that are composed once, since an operation's types decide its code.
#pragma once

#include "array/state.hpp"

namespace streamfuse::detail {

/// What decides a closure's code, besides its parameters and the math mode.
struct Recipe {
  template <class Function>
  Recipe(Function* author, auto... choices)
      : author(reinterpret_cast<std::uintptr_t>(author)), choices{static_cast<std::uint8_t>(choices)...} {}

  std::uintptr_t author;
  std::array<std::uint8_t, 3> choices;
};

/// Where that closure is kept: null at first. It takes up to four parameters. The caller holds a GraphLock.
Closure& kept_closure(const Recipe& recipe, std::span<const Type> parameters);

/// A copy that is never freed, and has no count to keep. There are only so many recipes.
Closure immortal(const Closure& closure);

const Closure& compose_once(const Recipe& recipe, std::span<const Type> parameters, const auto& body) {
  const GraphLock lock;
  Closure& closure = kept_closure(recipe, parameters);
  if (!closure) closure = immortal(compose(parameters, body));
  return closure;
}

}  // namespace streamfuse::detail
