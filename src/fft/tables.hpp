// Roots of unity, and the tables of them that transforms share.
#pragma once

#include <complex>

#include "array/state.hpp"

namespace streamfuse::fft {

/// Each is the product of two entries of short tables, in extended precision, so it is rounded only once.
class Roots {
 public:
  explicit Roots(std::int64_t steps);

  /// exp(-2 pi i step / steps), for a step from 0 to `steps`. Quarter turns are exact.
  std::complex<double> operator()(std::int64_t step) const;

 private:
  std::int64_t steps_;
  int fine_bits_;
  std::vector<std::complex<long double>> fine_;
  std::vector<std::complex<long double>> coarse_;
};

struct TableKey {
  std::string_view name;
  std::int64_t length;
  Type type;
  Device device;
  int radix = 0;

  bool operator==(const TableKey&) const = default;
};

/// The stored array that `make` gave for this key, if that was lately; otherwise a new one.
Array remembered(const TableKey& key, const std::function<Array()>& make);

/// Real numbers: for each k from 1 to radix - 1, a row of the real parts of exp(-2 pi i p k / length) for p
/// below length / radix, then a row of the imaginary parts. `type` is complex, here and below.
Array twiddles(std::int64_t length, int radix, Type type, Device device);
/// exp(-2 pi i k / length), for k from 0 to length / 2.
Array half_turn(std::int64_t length, Type type, Device device);
/// exp(-pi i k^2 / length), for k below the length.
Array chirp(std::int64_t length, Type type, Device device);

}  // namespace streamfuse::fft
