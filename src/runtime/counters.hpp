#pragma once

#include <atomic>
#include <cstdint>

namespace streamfuse::runtime {

struct Tally {
  std::atomic<std::int64_t> launches;
  std::atomic<std::int64_t> compiles;
  std::atomic<std::int64_t> host_waits;
  std::atomic<std::int64_t> bytes_uploaded;
  std::atomic<std::int64_t> bytes_downloaded;
  std::atomic<std::int64_t> live_bytes;
  std::atomic<std::int64_t> peak_bytes;

  void add_live_bytes(std::int64_t change);
};

extern Tally tally;

}  // namespace streamfuse::runtime
