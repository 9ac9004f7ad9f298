#include "runner.hpp"

#include <cmath>

namespace cli {

Times median_times(const std::vector<Times>& samples) {
  return {median(samples, &Times::upload), median(samples, &Times::run), median(samples, &Times::download)};
}

Input generate_input(const workloads::Workload& workload, std::int64_t size) {
  if (!workload.takes_a_matrix) return {workload.generate(size)};
  const auto side = std::max<std::int64_t>(1, static_cast<std::int64_t>(std::sqrt(size)));
  return {workload.generate(side * side), side};
}

double bytes_of(const workloads::Column& column) {
  return std::visit([](const auto& values) { return static_cast<double>(std::span(values).size_bytes()); },
                    column);
}

Runner::Runner(const workloads::Workload& workload, const Input& input)
    : workload_(workload), input_(input), array_(fresh_array()) {}

sf::Array Runner::fresh_array() const {
  return workloads::to_array(input_.values)
      .reshape(workload_.takes_a_matrix ? sf::Shape{-1, input_.columns} : sf::Shape{-1});
}

Times Runner::run_on(sf::Device device) {
  const sf::DeviceScope scope(device);
  const std::int64_t uploaded = sf::counters().bytes_uploaded;
  result_ = {};
  Times times;
  Stopwatch watch;
  const sf::Array resident = array_.to(device);
  device.wait();
  times.upload = watch.lap();
  result_ = workload_.run(resident);
  sf::eval(result_);
  device.wait();
  times.run = watch.lap();
  result_ = result_.to(sf::Device());
  times.download = watch.lap();
  // "auto" keeps the copies that it makes, which would spare the next run an upload that the others pay for.
  if (device.is_auto() && sf::counters().bytes_uploaded > uploaded) array_ = fresh_array();
  return times;
}

Trace Runner::trace_on(sf::Device device) {
  result_ = {};
  sf::reset_counters();
  const std::int64_t held = sf::counters().peak_bytes;
  const sf::WorkLog log;
  run_on(device);
  const double input_bytes = bytes_of(input_.values);
  const auto result_bytes = static_cast<double>(result_.size() * result_.dtype().itemsize());
  return {.launches = log.entries(),
          .input_bytes = input_bytes,
          // A single number comes back as part of the launch that the host waits for.
          .download_bytes = workload_.gives_one_number ? 0 : result_bytes,
          .peak_bytes = input_bytes + static_cast<double>(sf::counters().peak_bytes - held)};
}

}  // namespace cli
