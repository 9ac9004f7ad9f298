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

double bytes_of(const workloads::Column& column);
double bytes_of(const sf::Array& array);

struct Job {
  std::string_view algorithm;
  std::int64_t size = 0;
  std::string_view unit;  ///< What the size counts.
  double input_bytes = 0;
  double largest_input_bytes = 0;  ///< In one array.
  bool gives_one_number = false;
};

/// One algorithm with its input.
class Runner {
 public:
  virtual ~Runner() = default;

  const Job& job() const { return job_; }

  Times run_on(sf::Device device);
  Trace trace_on(sf::Device device);

  /// The last run's, in host memory.
  const sf::Array& result() const { return result_; }

  /// Throws if the input does not suit the algorithm.
  virtual void run_serially(workloads::Column& result) const = 0;
  /// Empty if the result agrees with the serial one.
  virtual std::string find_problem(const workloads::Column& result,
                                   const workloads::Column& expected) const = 0;
  /// In a line.
  virtual std::string describe(const workloads::Column& result) const = 0;

 protected:
  explicit Runner(const Job& job) : job_(job) {}

 private:
  /// Copies the input to the device, and returns what runs the algorithm on that copy.
  virtual std::function<sf::Array()> upload(sf::Device device) const = 0;
  /// Replaces the input with one that no device has a copy of.
  virtual void renew_input() = 0;

  Job job_;
  sf::Array result_;
};

/// Empty if they agree: integers exactly, floats within the tolerance, and NaN with NaN.
std::string find_difference(const workloads::Column& result, const workloads::Column& expected,
                            double tolerance);

}  // namespace cli
