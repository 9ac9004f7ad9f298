#include "array/closures.hpp"

#include <unordered_map>

#include "runtime/data.hpp"

namespace streamfuse::detail {
namespace {

using Key = std::pair<std::uintptr_t, Bits>;

struct Mixer {
  std::size_t operator()(const Key& key) const noexcept { return (key.first * 31) + key.second; }
};

}  // namespace

Closure& kept_closure(const Recipe& recipe, std::span<const Type> parameters) {
  static auto& closures = *new std::unordered_map<Key, Closure, Mixer>;
  Bits details = FastMathScope::is_open() ? 3 : 2;
  for (const std::uint8_t choice : recipe.choices) details = (details << 8) | choice;
  for (const Type type : parameters) details = (details << 8) | static_cast<Bits>(type);
  return closures[{recipe.author, details}];
}

Closure immortal(const Closure& closure) { return {new ir::Closure(*closure), nullptr}; }

}  // namespace streamfuse::detail
