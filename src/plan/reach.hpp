// Which elements of its tables a part of a launch can touch.
#pragma once

#include "ir/kernel.hpp"

namespace streamfuse::plan {

struct Reach {
  std::int64_t first = 0;
  std::int64_t end = 0;
  bool is_written = false;
};

/// For each table, a run that covers all that the indices from `first` up to `end` load and store. It is the
/// whole table wherever that depends on the data. `lengths` are the tables', in elements.
List<Reach, 4> reach_of(const ir::Kernel& kernel, std::int64_t first, std::int64_t end,
                        std::span<const std::int64_t> lengths);

}  // namespace streamfuse::plan
