#include "array_runner.hpp"

#include <fmt/core.h>

#include <cmath>

namespace cli {

using workloads::Column;

Input generate_input(const workloads::Workload& workload, std::int64_t size) {
  if (!workload.takes_a_matrix) return {workload.generate(size)};
  const auto side = std::max<std::int64_t>(1, static_cast<std::int64_t>(std::sqrt(size)));
  return {workload.generate(side * side), side};
}

ArrayRunner::ArrayRunner(const workloads::Workload& workload, Input input)
    : Runner({.algorithm = workload.name,
              .size = static_cast<std::int64_t>(workloads::size_of(input.values)),
              .unit = "elements",
              .input_bytes = bytes_of(input.values),
              .largest_input_bytes = bytes_of(input.values),
              .gives_one_number = workload.gives_one_number}),
      workload_(workload),
      input_(std::move(input)),
      array_(fresh_array()) {}

void ArrayRunner::run_serially(Column& result) const {
  workload_.run_serially(input_.values, input_.columns, result);
}

std::string ArrayRunner::find_problem(const Column& result, const Column& expected) const {
  return find_difference(
      result, expected,
      workload_.tolerance != nullptr ? workload_.tolerance(input_.values, input_.columns) : 0);
}

std::string ArrayRunner::describe(const Column& result) const {
  if (workload_.gives_one_number) return workloads::format_element(result, 0);
  return fmt::format("{} element{}", workloads::size_of(result), workloads::size_of(result) == 1 ? "" : "s");
}

std::function<sf::Array()> ArrayRunner::upload(sf::Device device) const {
  return [this, resident = array_.to(device)] { return workload_.run(resident); };
}

sf::Array ArrayRunner::fresh_array() const {
  return workloads::to_array(input_.values)
      .reshape(workload_.takes_a_matrix ? sf::Shape{-1, input_.columns} : sf::Shape{-1});
}

}  // namespace cli
