#include "moments.hpp"

namespace workloads {

namespace {

sf::Array run(const sf::Array& input) {
  return with_stream(input, [&](const auto& values) {
    const Moments of = moments(values, input.size());
    return values.filter([&](auto x) { return sf::abs(sf::cast<double>(x) - of.mean) > 2 * of.deviation; })
        .to_array();
  });
}

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        const Moments of = serial_moments(values);
        std::vector<T>& kept = reuse<T>(output);
        kept.clear();
        for (const T x : values) {
          if (std::abs(static_cast<double>(x) - of.mean) > 2 * of.deviation) kept.push_back(x);
        }
      },
      input);
}

}  // namespace

const Workload outliers{"outliers", "the elements over two standard deviations from the mean", normal_samples,
                        run, run_serially};

}  // namespace workloads
