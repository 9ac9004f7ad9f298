#pragma once

#include <streamfuse/model.hpp>

namespace support {

/// A made-up machine, as someone might rent it: a CPU, and a much faster GPU with 1 GiB.
inline std::vector<streamfuse::Profile> rented_machine() {
  const streamfuse::Profile cpu{.device = {"cpu", "A CPU", true, 8, 1ULL << 36, 1ULL << 36, {"fp64"}},
                                .compile_seconds = 0.002,
                                .launch_seconds = 1e-6 / 3,
                                .bandwidth = {{1 << 16, 4e10}, {1 << 28, 1e10}},
                                .arithmetic = {4e10, 2e10, 4e10, 1e10},
                                .sort_rate = {{1 << 10, 1e8}, {1 << 24, 5e7}},
                                .search_rate = {{1 << 10, 1e8}, {1 << 24, 1e7}},
                                .scan_rate = 1e9,
                                .scatter_rate = 5e8};
  const streamfuse::Profile gpu{.device = {"cuda:0", "A GPU", false, 100, 1 << 30, 1 << 30, {"fp64"}},
                                .start_seconds = 0.3,
                                .compile_seconds = 0.1,
                                .launch_seconds = 4e-6,
                                .wait_seconds = 8e-6,
                                .bandwidth = {{1 << 16, 1e11}, {1 << 28, 2e12}},
                                .arithmetic = {2e13, 1e13, 1e13, 5e12},
                                .sort_rate = {{1 << 10, 5e7}, {1 << 24, 2e10}},
                                .search_rate = {{1 << 10, 2e10}, {1 << 24, 5e9}},
                                .scan_rate = 1e11,
                                .scatter_rate = 5e10,
                                .float32_product_rate = 4e13,
                                .float64_product_rate = 2e13,
                                .link_seconds = 1e-5,
                                .upload_bandwidth = 8e9,
                                .download_bandwidth = 7e9};
  return {cpu, gpu};
}

}  // namespace support
