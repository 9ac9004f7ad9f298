// Timing one algorithm on one device, and checking its result.
#pragma once

#include <string>

#include "workload.hpp"

namespace cli {

namespace sf = streamfuse;

inline constexpr std::string_view serial_name = "serial";

/// Times are medians in milliseconds, except the first call's, which includes compiling and copies.
struct Row {
  std::string algorithm;
  std::string device;
  bool is_cpu = true;
  std::int64_t size = 0;
  double first_ms = 0;
  double upload_ms = 0;
  double run_ms = 0;
  double download_ms = 0;
  double bytes = 0;  ///< Of the input and the result.
  double serial_ms = 0;
  bool checked = false;
  std::string result{};
  std::string problem{};  ///< Why it is not checked.

  double total_ms() const { return upload_ms + run_ms + download_ms; }
  double gigabytes_per_second() const { return run_ms > 0 ? bytes / run_ms / 1e6 : 0; }
  double speed_up() const { return total_ms() > 0 ? serial_ms / total_ms() : 0; }
};

/// Runs the serial loop when it is made, and throws if the input does not suit the workload.
class Trial {
 public:
  Trial(const workloads::Workload& workload, const workloads::Column& input, std::int64_t columns);

  const Row& serial() const { return serial_; }

  /// A device's failure is reported in its row. `result` is in host memory.
  Row run_on(sf::Device device, sf::Array& result) const;

 private:
  const workloads::Workload& workload_;
  sf::Array input_;
  workloads::Column expected_;
  double tolerance_ = 0;
  Row serial_;
};

/// Empty if they agree: integers exactly, floats within the tolerance, and NaN with NaN.
std::string find_difference(const workloads::Column& result, const workloads::Column& expected,
                            double tolerance);

}  // namespace cli
