#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "base/files.hpp"
#include "commands.hpp"
#include "page/page.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "verdict.hpp"

namespace cli {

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

/// Better found now than after all the measuring.
void check_folder_of(const std::string& path) {
  const auto folder = std::filesystem::path(path).parent_path();
  if (folder.empty() || std::filesystem::is_directory(folder)) return;
  throw std::runtime_error(fmt::format("cannot write '{}': there is no folder '{}'", path, folder.string()));
}

/// The whole size first, so that its first call is the one that compiles.
std::vector<std::int64_t> choose_sizes(std::int64_t whole, bool sweeps) {
  std::vector sizes{whole};
  while (sweeps && sizes.back() >= 256) sizes.push_back(sizes.back() / 4);
  return sizes;
}

/// Generated, or else the file's first elements: for a matrix, whole rows and at least one.
Input input_for(const Workload& workload, std::int64_t size, const std::optional<sf::Array>& file) {
  if (!file) return generate_input(workload, size);
  const std::int64_t columns = workload.takes_a_matrix ? columns_in(*file) : 1;
  const std::int64_t count = size == 0 ? 0 : std::max<std::int64_t>(1, size / columns) * columns;
  return {workloads::to_column(file->reshape({-1})[sf::Slice{0, count}]), columns};
}

/// Writes the files if every result passed its check, and returns whether they did.
bool report(const CompareOptions& options, const Findings& findings, const sf::Array& result) {
  std::vector<Row> failures;
  std::ranges::copy_if(findings.rows, std::back_inserter(failures), &Row::failed);
  std::ranges::copy_if(findings.smaller_rows, std::back_inserter(failures), &Row::failed);
  if (failures.empty() && options.html) sf::write_atomically(*options.html, {format_page(findings)}, 0666);
  if (failures.empty() && options.output) sf::save(*options.output, result);

  if (options.as_json) {
    fmt::print("{}", format_json(findings.rows));
  } else {
    fmt::print("{}{}\n", format_table(findings.rows), verdict(failures.empty() ? findings.rows : failures));
    if (failures.empty() && options.predict) {
      fmt::print("{}\n", predicted_verdict(findings.rows, *options.predict));
    }
  }
  for (const Row& row : failures) {
    fmt::print(stderr, "streamfuse: {} on {} failed, with {} elements: {}\n", row.algorithm, row.device,
               row.size, row.problem);
  }
  return failures.empty();
}

}  // namespace

bool compare(const CompareOptions& options) {
  const auto file = options.input ? std::optional(read_input(*options.input)) : std::nullopt;
  const auto chosen = choose_workloads(options, file);
  const auto devices = choose_devices(options);
  if (!file) check_size(options.size);
  if (options.html) check_folder_of(*options.html);
  const auto sizes = choose_sizes(file ? file->size() : options.size, options.html.has_value());

  Findings findings{.input = options.input, .devices = devices, .profile_file = options.predict.value_or("")};
  if (options.predict) findings.profiles = sf::load_profiles(*options.predict);
  sf::Array first_result;
  {
    Progress progress(chosen.size() * sizes.size() * (1 + devices.size()));
    for (const Workload* workload : chosen) {
      for (const std::int64_t size : sizes) {
        progress.begin_step(workload->name, serial_name);
        const Input input = input_for(*workload, size, file);
        Trial trial(*workload, input);
        const bool is_whole = size == sizes.front();
        std::vector<Row>& rows = is_whole ? findings.rows : findings.smaller_rows;
        rows.push_back(trial.serial());
        for (const sf::Device device : devices) {
          progress.begin_step(workload->name, device.name());
          rows.push_back(trial.run_on(device));
          if (options.output && is_whole && device == devices.front()) first_result = trial.result();
        }
        std::ranges::move(trial.predict_for(findings.profiles), std::back_inserter(rows));
      }
    }
  }
  return report(options, findings, first_result);
}

}  // namespace cli
