#include "measure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "predict.hpp"

namespace cli {

using workloads::Column;

namespace {

/// Repeats `once` until the medians are steady, without keeping the user waiting.
void time_into(Row& row, const auto& once) {
  row.first_ms = once().total();
  std::vector<Times> samples;
  double spent = 0;
  while (samples.size() < 200 && spent < (samples.size() < 5 ? 2000 : 100)) {
    spent += samples.emplace_back(once()).total();
  }
  row.times = median_times(samples);
}

void count_work(Row& row, const Trace& trace) {
  row.operations = trace.sum([](const sf::Work& work) { return work.operations.total(); });
  row.intensity = row.operations / std::max(1.0, trace.sum([](const sf::Work& work) { return work.bytes; }));
}

/// Empty if a device of this profile could do the whole run at once.
std::string find_obstacle(const Job& job, const Trace& trace, const sf::Profile& profile) {
  const auto needs = [](double bytes, std::string_view what, std::uint64_t limit) {
    return fmt::format("the data would not fit: it needs {:.1f} MiB {}, and the limit is {} MiB",
                       bytes / (1 << 20), what, limit >> 20);
  };
  const sf::DeviceInfo& device = profile.device;
  if (trace.peak_bytes > static_cast<double>(device.memory_bytes)) {
    return needs(trace.peak_bytes, "in all", device.memory_bytes);
  }
  const double largest = std::max(job.largest_input_bytes, trace.download_bytes);
  if (largest > static_cast<double>(device.largest_buffer_bytes)) {
    return needs(largest, "in one buffer", device.largest_buffer_bytes);
  }
  const bool needs_float64 = trace.sum([](const sf::Work& work) { return work.operations.float64; }) > 0;
  return needs_float64 && profile.arithmetic.float64 == 0 ? "the device has no float64" : "";
}

}  // namespace

std::string Row::label() const {
  const bool looks_like_a_gpu = is_cpu && device.find(':') != std::string::npos;
  if (is_prediction) return device + (looks_like_a_gpu ? " (CPU, predicted)" : " (predicted)");
  return looks_like_a_gpu ? device + " (CPU)" : device;
}

Trial::Trial(Runner& runner)
    : runner_(runner),
      serial_{.algorithm = std::string(runner.job().algorithm),
              .device = std::string(serial_name),
              .size = runner.job().size,
              .unit = runner.job().unit,
              .checked = true} {
  time_into(serial_, [&] {
    Stopwatch watch;
    runner.run_serially(expected_);
    return Times{.run = watch.lap()};
  });
  serial_.serial_ms = serial_.times.run;
  serial_.bytes = runner.job().input_bytes + bytes_of(expected_);
  serial_.result = runner.describe(expected_);
}

Row Trial::row_for(const std::string& device) const {
  return {.algorithm = serial_.algorithm,
          .device = device,
          .size = serial_.size,
          .unit = serial_.unit,
          .bytes = serial_.bytes,
          .serial_ms = serial_.serial_ms};
}

Row Trial::run_on(sf::Device device) {
  Row row = row_for(device.name());
  row.is_cpu = device.is_auto() || device.info().is_cpu;
  Trace trace;
  try {
    time_into(row, [&] { return runner_.run_on(device); });
    trace = runner_.trace_on(device);
    const sf::DeviceScope scope(device);
    const Column values = workloads::to_column(runner_.result());
    row.result = runner_.describe(values);
    row.problem = runner_.find_problem(values, expected_);
  } catch (const sf::Error& error) {
    row.problem = error.what();
  }
  row.checked = row.problem.empty();
  if (!row.checked) return row;

  for (const auto& launch : trace.launches) row.is_cpu &= launch.device.info().is_cpu;
  row.predicted = predict(trace, device);
  count_work(row, trace);
  return row;
}

std::vector<Row> Trial::predict_for(std::span<const sf::Profile> profiles) {
  if (profiles.empty()) return {};
  const Trace trace = runner_.trace_on(sf::Device("cpu"));
  std::vector<Row> rows;
  for (const sf::Profile& profile : profiles) {
    Row& row = rows.emplace_back(row_for(profile.device.name));
    row.is_cpu = profile.device.is_cpu;
    row.is_prediction = true;
    count_work(row, trace);
    row.problem = find_obstacle(runner_.job(), trace, profile);
    if (row.problem.empty()) row.predicted = row.times = predict(trace, profile);
  }
  return rows;
}

}  // namespace cli
