#pragma once

#include "abi.hpp"

namespace sim {

/// Runs a kernel to its end. Threads are fibers; a few blocks are in flight at once, and blocks,
/// warps and lanes take turns in an order that is shuffled by STREAMFUSE_SIM_SEED.
void run_grid(const Entry& entry, unsigned blocks, unsigned threads, const Word* arguments);

}  // namespace sim
