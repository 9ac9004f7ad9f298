#pragma once

#include <streamfuse/graph.hpp>

#include "io/graph/row_parser.hpp"

namespace streamfuse::io {

/// The rest of the file, parsed on all workers, as arrays on the CPU. Of several faults it reports the first.
graph::Edges read_rows(TextFile& file, const RowForm& form);

}  // namespace streamfuse::io
