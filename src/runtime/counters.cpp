#include "runtime/counters.hpp"

#include <streamfuse/counters.hpp>

namespace streamfuse {

using runtime::tally;

constinit runtime::Tally runtime::tally{};

void runtime::Tally::add_live_bytes(std::int64_t change) {
  const std::int64_t live = live_bytes += change;
  std::int64_t peak = peak_bytes;
  while (live > peak && !peak_bytes.compare_exchange_weak(peak, live)) {
  }
}

Counters counters() {
  return {tally.launches,       tally.compiles,         tally.host_waits,
          tally.bytes_uploaded, tally.bytes_downloaded, tally.peak_bytes};
}

void reset_counters() {
  tally.launches = tally.compiles = tally.host_waits = tally.bytes_uploaded = tally.bytes_downloaded = 0;
  tally.peak_bytes = tally.live_bytes.load();
}

}  // namespace streamfuse
