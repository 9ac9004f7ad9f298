#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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

/// A matrix's rows lie along the last axis.
std::int64_t columns_in(const sf::Array& file) {
  return file.ndim() < 2 || file.size() == 0 ? 0 : file.shape().back();
}

std::vector<const Workload*> choose_workloads(const CompareOptions& options,
                                              const std::optional<sf::Array>& file) {
  std::vector<const Workload*> chosen;
  for (const std::string& name : options.algorithms) add_once(chosen, find_workload(name));
  if (chosen.empty()) {
    std::ranges::copy_if(workloads::all(), std::back_inserter(chosen), [&](const Workload* workload) {
      return workload->is_quick &&
             (!file || (workload->takes_any_numbers && (!workload->takes_a_matrix || columns_in(*file) > 0)));
    });
  }
  for (const Workload* workload : chosen) {
    if (file && workload->takes_a_matrix && columns_in(*file) == 0) {
      throw std::runtime_error(fmt::format("{} takes a matrix, but the input has the shape ({})",
                                           workload->name, fmt::join(file->shape(), ", ")));
    }
  }
  if (options.output && chosen.size() != 1) {
    throw std::runtime_error("--output holds one result, so name exactly one algorithm");
  }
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

sf::Array read_input(const std::string& path) {
  sf::Array array = sf::load(path);
  if (array.dtype().is_record()) {
    throw std::runtime_error(
        fmt::format("'{}' holds records, {}, and the algorithms take numbers; save one field by itself", path,
                    array.dtype().name()));
  }
  if (sf::is_complex(array.dtype().type())) {
    throw std::runtime_error(
        fmt::format("'{}' holds complex numbers, and the algorithms take real ones", path));
  }
  return array;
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
  const auto file = options.input ? std::optional(read_input(*options.input)) : std::nullopt;
  const auto chosen = choose_workloads(options, file);
  const auto devices = choose_devices(options);
  if (!options.input) check_size(options.size);
  Column input = file ? workloads::to_column(*file) : Column();
  const auto side = std::max<std::int64_t>(1, static_cast<std::int64_t>(std::sqrt(options.size)));

  const std::int64_t columns = file ? columns_in(*file) : side;

  std::vector<Row> rows;
  sf::Array first_result;
  {
    Progress progress(chosen.size() * (1 + devices.size()));
    for (const Workload* workload : chosen) {
      progress.begin_step(workload->name, serial_name);
      if (!file) input = workload->generate(workload->takes_a_matrix ? side * side : options.size);
      const Trial trial(*workload, input, workload->takes_a_matrix ? columns : 1);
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
    if (!row.checked) {
      fmt::print(stderr, "streamfuse: {} on {} failed: {}\n", row.algorithm, row.device, row.problem);
    }
  }
  return passed;
}

}  // namespace cli
