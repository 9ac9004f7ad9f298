#pragma once

#include <cstdint>

namespace streamfuse {

/// What the process has done, on all devices, since it started or since reset_counters().
struct Counters {
  std::int64_t launches = 0;  ///< Fused kernels run.
  std::int64_t compiles = 0;  ///< Kernels compiled, or fetched from the disk cache.
  std::int64_t host_waits = 0;
  std::int64_t bytes_uploaded = 0;
  std::int64_t bytes_downloaded = 0;
  std::int64_t peak_bytes = 0;  ///< The most memory in use at once by arrays and temporaries.
};

Counters counters();

/// Zeroes the counters. peak_bytes restarts from what is in use now.
void reset_counters();

}  // namespace streamfuse
