// Running one algorithm from an input in host memory to a result there.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>

#include "workload.hpp"

namespace cli {

namespace sf = streamfuse;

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

/// In milliseconds.
struct Times {
  double upload = 0;
  double run = 0;
  double download = 0;

  double total() const { return upload + run + download; }
};

/// There must be at least one item.
template <class T, class Part = std::identity>
double median(std::vector<T> items, Part part = {}) {
  const auto middle = items.begin() + (std::ssize(items) / 2);
  std::ranges::nth_element(items, middle, {}, part);
  return std::invoke(part, *middle);
}

/// Of each part by itself.
Times median_times(const std::vector<Times>& samples);

/// What one run did, from which its time on any device can be predicted.
struct Trace {
  std::vector<sf::WorkLog::Entry> launches{};
  double input_bytes = 0;
  double download_bytes = 0;
  double peak_bytes = 0;  ///< Of the input, the result and the temporaries.

  /// Over all the launches.
  double sum(const auto& part) const {
    double total = 0;
    for (const auto& launch : launches) total += part(launch.work);
    return total;
  }
};

/// Numbers, and the length of their rows if they are a matrix.
struct Input {
  workloads::Column values{};
  std::int64_t columns = 1;
};

/// For a matrix, the largest square within `size`.
Input generate_input(const workloads::Workload& workload, std::int64_t size);

double bytes_of(const workloads::Column& column);

class Runner {
 public:
  /// The input must outlive it.
  Runner(const workloads::Workload& workload, const Input& input);

  Times run_on(sf::Device device);
  Trace trace_on(sf::Device device);

  /// The last run's, in host memory.
  const sf::Array& result() const { return result_; }

 private:
  sf::Array fresh_array() const;

  const workloads::Workload& workload_;
  const Input& input_;
  sf::Array array_;
  sf::Array result_;
};

}  // namespace cli
