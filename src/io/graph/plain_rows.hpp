// The quick way through rows that are nothing but numbers.
#pragma once

#include "io/graph/column.hpp"
#include "io/graph/row_form.hpp"

namespace streamfuse::io {

/// Moves rows from the block to the columns, and counts them. It stops before the first that is odd in any
/// way, which is for RowParser to judge.
std::int64_t take_plain_rows(std::string_view& block, const RowForm& form, bool takes_reals,
                             EdgeColumns& columns);

}  // namespace streamfuse::io
