#pragma once

#include "runner.hpp"

namespace cli {

/// Numbers, and the length of their rows if they are a matrix.
struct Input {
  workloads::Column values{};
  std::int64_t columns = 1;
};

/// For a matrix, the largest square within `size`.
Input generate_input(const workloads::Workload& workload, std::int64_t size);

class ArrayRunner : public Runner {
 public:
  ArrayRunner(const workloads::Workload& workload, Input input);

  void run_serially(workloads::Column& result) const override;
  std::string find_problem(const workloads::Column& result, const workloads::Column& expected) const override;
  std::string describe(const workloads::Column& result) const override;

 private:
  std::function<sf::Array()> upload(sf::Device device) const override;
  void renew_input() override { array_ = fresh_array(); }
  sf::Array fresh_array() const;

  const workloads::Workload& workload_;
  Input input_;
  sf::Array array_;
};

}  // namespace cli
