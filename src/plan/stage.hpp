#pragma once

#include <cstdint>
#include <memory>

#include "ir/function.hpp"

namespace streamfuse::plan {

enum class StageKind : std::uint8_t { map, filter, expand, scan, exclusive_scan };

/// One step of a stream, as it was recorded.
struct Stage {
  StageKind kind = StageKind::map;
  /// The map, the predicate, what an expansion emits, or a scan's operator.
  Shared<const ir::Closure> function{};
  /// An expansion's count.
  Shared<const ir::Closure> count{};
  /// A scan's initial value.
  List<Bits, 2> initial{};
};

}  // namespace streamfuse::plan
