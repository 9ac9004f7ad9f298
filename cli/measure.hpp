// Timing one algorithm on one device, and checking its result.
#pragma once

#include <optional>
#include <string>

#include "runner.hpp"

namespace cli {

inline constexpr std::string_view serial_name = "serial";

/// Times are medians in milliseconds, except the first call's, which includes compiling and copies.
struct Row {
  std::string algorithm;
  std::string device;
  bool is_cpu = true;
  std::int64_t size = 0;
  std::string_view unit{};
  double first_ms = 0;
  Times times{};
  double bytes = 0;  ///< Of the input and the result.
  double serial_ms = 0;
  bool checked = false;
  std::string result{};
  std::string problem{};  ///< Why it is not checked, or for a prediction, why it would not hold.
  /// The row is about another machine's device: nothing ran, and `times` are the model's.
  bool is_prediction = false;
  std::optional<Times> predicted{};
  double operations = 0;
  double intensity = 0;  ///< Operations for each byte that the kernels read and write.

  double total_ms() const { return times.total(); }
  double gigabytes_per_second() const { return times.run > 0 ? bytes / times.run / 1e6 : 0; }
  double speed_up() const { return total_ms() > 0 ? serial_ms / total_ms() : 0; }
  bool failed() const { return !is_prediction && !checked; }
  /// The device, marked if it is a prediction or a CPU that might be taken for a GPU.
  std::string label() const;
};

/// Runs the serial loop when it is made, and throws if the input does not suit the workload.
class Trial {
 public:
  /// The runner must outlive it.
  explicit Trial(Runner& runner);

  const Row& serial() const { return serial_; }

  /// A device's failure is reported in its row.
  Row run_on(sf::Device device);

  /// A row for each of another machine's devices, from what the CPU launches here.
  std::vector<Row> predict_for(std::span<const sf::Profile> profiles);

 private:
  Row row_for(const std::string& device) const;

  Runner& runner_;
  workloads::Column expected_;
  Row serial_;
};

}  // namespace cli
