#include <limits>

#include "moments.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) {
  return with_stream(input, [&]<class T>(const sf::Stream<T>& values) {
    const Moments of = moments(values, input.size());
    return values
        .map([&](auto x) { return sf::cast<Real<T>>((sf::cast<double>(x) - of.mean) / of.deviation); })
        .to_array();
  });
}

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        const Moments of = serial_moments(values);
        std::vector<Real<T>>& scores = reuse<Real<T>>(output);
        scores.resize(values.size());
        for (std::size_t index = 0; index < values.size(); ++index) {
          scores[index] = static_cast<Real<T>>((static_cast<double>(values[index]) - of.mean) / of.deviation);
        }
      },
      input);
}

/// No score exceeds the square root of the size, and the mean's last bits count for more the
/// further it is from zero.
double tolerance(const Column& input, std::size_t /*columns*/) {
  return std::visit(
      []<class T>(const std::vector<T>& values) {
        constexpr double epsilon = std::numeric_limits<double>::epsilon();
        const Moments of = serial_moments(values);
        const auto size = static_cast<double>(values.size());
        const double relative = (2 * std::numeric_limits<Real<T>>::epsilon()) + (size * epsilon);
        return (relative * std::sqrt(size)) + (64 * epsilon * std::abs(of.mean) / of.deviation);
      },
      input);
}

}  // namespace

const Workload zscore{"zscore",       "distances from the mean, in standard deviations",
                      normal_samples, run,
                      run_serially,   tolerance};

}  // namespace workloads
