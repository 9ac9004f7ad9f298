#include "measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace cli {

using workloads::Column;

namespace {

class Stopwatch {
 public:
  /// Milliseconds since the last lap.
  double lap() {
    const auto start = std::exchange(start_, Clock::now());
    return std::chrono::duration<double, std::milli>(start_ - start).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

struct Times {
  double upload = 0;
  double run = 0;
  double download = 0;

  double total() const { return upload + run + download; }
};

/// Repeats `once` until the medians are steady, without keeping the user waiting.
void time_into(Row& row, const auto& once) {
  row.first_ms = once().total();
  std::vector<Times> samples;
  double spent = 0;
  while (samples.size() < 200 && spent < (samples.size() < 5 ? 2000 : 100)) {
    spent += samples.emplace_back(once()).total();
  }
  const auto median = [&](double Times::* part) {
    const auto middle = samples.begin() + (std::ssize(samples) / 2);
    std::ranges::nth_element(samples, middle, {}, part);
    return *middle.*part;
  };
  row.upload_ms = median(&Times::upload);
  row.run_ms = median(&Times::run);
  row.download_ms = median(&Times::download);
}

double bytes_of(const Column& column) {
  return std::visit([](const auto& values) { return static_cast<double>(std::span(values).size_bytes()); },
                    column);
}

std::string summarize(const Column& result, bool is_single_number) {
  if (is_single_number) {
    return std::visit([](const auto& values) { return fmt::format("{}", values.front()); }, result);
  }
  return fmt::format("{} element{}", workloads::size_of(result), workloads::size_of(result) == 1 ? "" : "s");
}

}  // namespace

std::string find_difference(const Column& result, const Column& expected, double tolerance) {
  if (result.index() != expected.index()) return "its result has another type than the serial loop's";
  return std::visit(
      [&]<class T>(const std::vector<T>& values) -> std::string {
        const auto& wanted = std::get<std::vector<T>>(expected);
        if (values.size() != wanted.size()) {
          return fmt::format("it gave {} elements, and the serial loop {}", values.size(), wanted.size());
        }
        const auto [got, want] = std::ranges::mismatch(values, wanted, [&](T a, T b) {
          if constexpr (std::is_floating_point_v<T>) {
            if (std::abs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b))) return true;
          }
          return a == b;
        });
        if (got == values.end()) return "";
        return fmt::format("element {} is {}, and the serial loop's {}", got - values.begin(), *got, *want);
      },
      result);
}

Trial::Trial(const workloads::Workload& workload, const Column& input, std::int64_t columns)
    : workload_(workload),
      input_(workloads::to_array(input).reshape(workload.takes_a_matrix ? sf::Shape{-1, columns}
                                                                        : sf::Shape{-1})),
      tolerance_(workload.tolerance != nullptr ? workload.tolerance(input, columns) : 0),
      serial_{.algorithm = std::string(workload.name),
              .device = std::string(serial_name),
              .size = input_.size(),
              .checked = true} {
  time_into(serial_, [&] {
    Stopwatch watch;
    workload.run_serially(input, columns, expected_);
    return Times{.run = watch.lap()};
  });
  serial_.serial_ms = serial_.run_ms;
  serial_.bytes = bytes_of(input) + bytes_of(expected_);
  serial_.result = summarize(expected_, workload.gives_one_number);
}

Row Trial::run_on(sf::Device device, sf::Array& result) const {
  Row row{.algorithm = serial_.algorithm,
          .device = device.name(),
          .is_cpu = device.is_auto() || device.info().is_cpu,
          .size = serial_.size,
          .bytes = serial_.bytes,
          .serial_ms = serial_.run_ms};
  try {
    const sf::DeviceScope scope(device);
    time_into(row, [&] {
      result = {};
      Stopwatch watch;
      const sf::Array resident = input_.to(device);
      device.wait();
      const double upload = watch.lap();
      result = workload_.run(resident);
      sf::eval(result);
      device.wait();
      const double run = watch.lap();
      result = result.to(sf::Device());
      return Times{upload, run, watch.lap()};
    });
    const Column values = workloads::to_column(result);
    row.result = summarize(values, workload_.gives_one_number);
    row.problem = find_difference(values, expected_, tolerance_);
  } catch (const sf::Error& error) {
    row.problem = error.what();
  }
  row.checked = row.problem.empty();
  return row;
}

}  // namespace cli
