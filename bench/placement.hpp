// The parts of the placement benchmark.
#pragma once

#include <nlohmann/json.hpp>
#include <ostream>

#include "runner.hpp"

namespace bench {

namespace sf = streamfuse;

/// Writes a line of JSON at once, so that a run that is cut short keeps what it measured.
inline void record(std::ostream& json, const nlohmann::ordered_json& row) {
  json << row << '\n' << std::flush;
}

/// The model's predictions beside the times, and "auto" beside the best of the devices.
void measure_cases(std::span<const workloads::Workload* const> algorithms,
                   std::span<const std::int64_t> sizes, std::span<const sf::Device> devices,
                   std::ostream& json);

/// The CPU and a device together on compute-bound work, beside the sum of their throughputs.
void measure_split(sf::Device device, std::ostream& json);

/// Data of several times STREAMFUSE_MEMORY_LIMIT through a device, beside its link's rate.
void measure_chunks(sf::Device device, std::int64_t memory_limit, std::ostream& json);

}  // namespace bench
