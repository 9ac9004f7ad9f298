#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "commands.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace cli {

using workloads::Column;
using workloads::Workload;

namespace {

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

const Workload* find_workload(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Workload* workload : workloads::all()) {
    if (workload->name == name) return workload;
    names.push_back(workload->name);
  }
  throw std::runtime_error(
      fmt::format("there is no algorithm '{}'; choose from {}", name, fmt::join(names, ", ")));
}

std::vector<const Workload*> choose_workloads(const CompareOptions& options) {
  std::vector<const Workload*> chosen;
  for (const std::string& name : options.algorithms) add_once(chosen, find_workload(name));
  if (chosen.empty()) {
    std::ranges::copy_if(workloads::all(), std::back_inserter(chosen), [&](const Workload* workload) {
      return !options.input || workload->takes_any_numbers;
    });
  }
  if (options.output && chosen.size() != 1)
    throw std::runtime_error("--output holds one result, so name exactly one algorithm");
  return chosen;
}

std::vector<sf::Device> choose_devices(const CompareOptions& options) {
  std::vector<sf::Device> chosen;
  for (const std::string& name : options.devices) add_once(chosen, sf::Device(name));
  if (!chosen.empty()) return chosen;
  if (!sf::default_device().is_auto()) return {sf::default_device()};
  for (const sf::DeviceInfo& device : sf::devices()) chosen.emplace_back(device.name);
  return chosen;
}

Column read_input(const std::string& path) {
  const sf::Array array = sf::load(path);
  if (array.dtype().is_record()) {
    throw std::runtime_error(
        fmt::format("'{}' holds records, {}, and the algorithms take numbers; save one field by itself", path,
                    array.dtype().name()));
  }
  if (sf::is_complex(array.dtype().type())) {
    throw std::runtime_error(fmt::format("'{}' holds complex numbers, and the algorithms take real ones", path));
  }
  return workloads::to_column(array);
}

/// The input, the serial result, a device's copies and the result under test are all held at once.
void check_size(std::int64_t size) {
  constexpr std::uint64_t bytes_per_element = 32;
  const std::uint64_t most = sf::Device("cpu").info().memory_bytes / bytes_per_element;
  if (std::cmp_less_equal(size, most)) return;
  throw std::runtime_error(
      fmt::format("out of memory: this machine can compare up to {} elements, not {}", most, size));
}

}  // namespace

bool compare(const CompareOptions& options) {
  const auto chosen = choose_workloads(options);
  const auto devices = choose_devices(options);
  if (!options.input) check_size(options.size);
  Column input = options.input ? read_input(*options.input) : Column();

  std::vector<Row> rows;
  sf::Array first_result;
  {
    Progress progress(chosen.size() * (1 + devices.size()));
    for (const Workload* workload : chosen) {
      progress.begin_step(workload->name, serial_name);
      if (!options.input) input = workload->generate(options.size);
      const Trial trial(*workload, input);
      rows.push_back(trial.serial());
      for (const sf::Device device : devices) {
        progress.begin_step(workload->name, device.name());
        sf::Array result;
        rows.push_back(trial.run_on(device, result));
        if (options.output && device == devices.front()) first_result = result;
      }
    }
  }

  const bool passed = std::ranges::all_of(rows, &Row::checked);
  if (options.output && passed) sf::save(*options.output, first_result);
  fmt::print("{}", options.as_json ? format_json(rows) : format_table(rows) + verdict(rows) + '\n');
  for (const Row& row : rows) {
    if (!row.checked)
      fmt::print(stderr, "streamfuse: {} on {} failed: {}\n", row.algorithm, row.device, row.problem);
  }
  return passed;
}

}  // namespace cli
