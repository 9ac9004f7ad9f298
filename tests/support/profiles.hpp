// Made-up devices, so that no test depends on a timing.
#pragma once

#include <streamfuse/model.hpp>

namespace support {

/// Every rate is a multiple of `speed`: at 1, it moves 10 GB and does 10^10 operations in a second.
inline streamfuse::Profile made_up(const std::string& name, double speed, double link_bandwidth = 0) {
  const bool is_cpu = name == "cpu";
  const double rate = 1e10 * speed;
  return {.device = {.name = name,
                     .is_cpu = is_cpu,
                     .compute_units = 4,
                     .memory_bytes = std::uint64_t{16} << 30,
                     .largest_buffer_bytes = std::uint64_t{16} << 30,
                     .features = {"fp64", "subnormals", "exact-division"}},
          .launch_seconds = is_cpu ? 1e-6 : 5e-6,
          .wait_seconds = is_cpu ? 0 : 5e-6,
          .bandwidth = {{1, rate}},
          .arithmetic = {rate, rate / 2, rate, rate / 2},
          .sort_rate = {{1, rate / 100}},
          .search_rate = {{1, rate / 100}},
          .scan_rate = rate,
          .scatter_rate = rate,
          .float32_product_rate = rate,
          .float64_product_rate = rate / 2,
          .link_seconds = is_cpu ? 0 : 5e-6,
          .upload_bandwidth = link_bandwidth,
          .download_bandwidth = link_bandwidth};
}

}  // namespace support
