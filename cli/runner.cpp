#include "runner.hpp"

#include <fmt/core.h>

#include <cmath>

namespace cli {

using workloads::Column;

Times median_times(const std::vector<Times>& samples) {
  return {median(samples, &Times::upload), median(samples, &Times::run), median(samples, &Times::download)};
}

double bytes_of(const Column& column) {
  return std::visit([](const auto& values) { return static_cast<double>(std::span(values).size_bytes()); },
                    column);
}

double bytes_of(const sf::Array& array) {
  return static_cast<double>(array.size() * array.dtype().itemsize());
}

Times Runner::run_on(sf::Device device) {
  const sf::DeviceScope scope(device);
  const std::int64_t uploaded = sf::counters().bytes_uploaded;
  result_ = {};
  Times times;
  Stopwatch watch;
  const auto run = upload(device);
  device.wait();
  times.upload = watch.lap();
  result_ = run();
  sf::eval(result_);
  device.wait();
  times.run = watch.lap();
  result_ = result_.to(sf::Device());
  times.download = watch.lap();
  // "auto" keeps the copies that it makes, which would spare the next run an upload that the others pay for.
  if (device.is_auto() && sf::counters().bytes_uploaded > uploaded) renew_input();
  return times;
}

Trace Runner::trace_on(sf::Device device) {
  result_ = {};
  sf::reset_counters();
  const std::int64_t held = sf::counters().peak_bytes;
  const sf::WorkLog log;
  run_on(device);
  return {.launches = log.entries(),
          .input_bytes = job_.input_bytes,
          // A single number comes back as part of the launch that the host waits for.
          .download_bytes = job_.gives_one_number ? 0 : bytes_of(result_),
          .peak_bytes = job_.input_bytes + static_cast<double>(sf::counters().peak_bytes - held)};
}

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

}  // namespace cli
