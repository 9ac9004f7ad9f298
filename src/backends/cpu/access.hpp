// Loads and stores of one word in each lane, at computed places.
#pragma once

#include <optional>

#include "backends/cpu/code.hpp"

namespace streamfuse::cpu {

/// Lane i holds first + i * step.
struct Progression {
  Value first;
  int step = 0;

  /// Past this, whole vectors and a shuffle cost more than a gather.
  std::optional<Progression> if_short() const {
    return std::abs(step) <= 4 ? std::optional(*this) : std::nullopt;
  }
};

struct Place {
  Pointer table;
  Value words;
  std::optional<Progression> progression;
};

/// The mask has a lane set. Memory is touched only between the active lanes' words, and at word 0.
Value load_words(Code& code, const Place& place, Type type, const Value& mask);

/// Of lanes with one place, the last wins.
void store_words(Code& code, const Place& place, const Value& value, const Value& mask);

}  // namespace streamfuse::cpu
