// The counts in a header, which are checked and never allocated by.
#pragma once

#include "io/graph/rows.hpp"

namespace streamfuse::io {

struct Claim {
  std::int64_t line;
  std::int64_t vertices;
  std::int64_t entries;
};

std::int64_t count_in(std::string_view field);

/// Rows with ids from 1. Throws unless they are as claimed.
graph::Edges read_claimed(TextFile& file, RowForm form, const Claim& claim);

}  // namespace streamfuse::io
