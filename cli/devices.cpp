#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <streamfuse/device.hpp>

#include "commands.hpp"

namespace cli {

namespace sf = streamfuse;

namespace {

double gibibytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

void print_json() {
  auto rows = nlohmann::ordered_json::array();
  for (const sf::DeviceInfo& device : sf::devices()) {
    rows.push_back({{"name", device.name},
                    {"available", true},
                    {"description", device.description},
                    {"is_cpu", device.is_cpu},
                    {"compute_units", device.compute_units},
                    {"memory_bytes", device.memory_bytes},
                    {"largest_buffer_bytes", device.largest_buffer_bytes},
                    {"features", device.features}});
  }
  for (const sf::MissingBackend& backend : sf::missing_backends()) {
    rows.push_back({{"name", backend.name}, {"available", false}, {"reason", backend.reason}});
  }
  fmt::print("{}\n", rows.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_text() {
  for (const sf::DeviceInfo& device : sf::devices()) {
    fmt::print("{:<10}{}{}\n", device.name, device.description,
               device.is_cpu && device.name != "cpu" ? " (a CPU, not a GPU)" : "");
    fmt::print("{:<10}{} compute units, {:.1f} GiB, buffers up to {:.1f} GiB\n", "", device.compute_units,
               gibibytes(device.memory_bytes), gibibytes(device.largest_buffer_bytes));
    fmt::print("{:<10}{}\n", "", fmt::join(device.features, ", "));
  }
  for (const sf::MissingBackend& backend : sf::missing_backends()) {
    fmt::print("{:<10}not available: {}\n", backend.name, backend.reason);
  }
}

}  // namespace

void list_devices(bool as_json) { as_json ? print_json() : print_text(); }

}  // namespace cli
