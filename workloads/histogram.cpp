#include <algorithm>
#include <cmath>
#include <limits>

#include "workload.hpp"

namespace workloads {

namespace {

constexpr std::int64_t bins = 256;

/// Wide enough for the type to tell its edges apart.
sf::Interval range_of(double least, double most, double epsilon) {
  if (least > most) return {0, 1};
  const double room = 64 * bins * epsilon * std::max({std::abs(least), std::abs(most), 1e-30});
  return most - least >= room ? sf::Interval{least, most} : sf::Interval{least - room, most + room};
}

sf::Array run(const sf::Array& input) {
  return with_stream(input, [&]<class T>(const sf::Stream<T>& values) {
    using Limits = std::numeric_limits<Real<T>>;
    const auto [least, most] = values.map([](auto x) { return sf::cast<Real<T>>(x); })
                                   .filter([](auto x) { return sf::isfinite(x); })
                                   .map([](auto x) { return std::pair(x, x); })
                                   .reduce(std::pair(Limits::max(), Limits::lowest()), [](auto a, auto b) {
                                     return std::pair(sf::min(a.first, b.first), sf::max(a.second, b.second));
                                   });
    return sf::histogram(input, bins, range_of(least, most, Limits::epsilon())).counts;
  });
}

void run_serially(const Column& input, std::size_t /*columns*/, Column& output) {
  std::visit(
      [&]<class T>(const std::vector<T>& values) {
        using Limits = std::numeric_limits<Real<T>>;
        Real<T> least = Limits::max();
        Real<T> most = Limits::lowest();
        for (const Real<T> value : values) {
          if (!std::isfinite(value)) continue;
          least = std::min(least, value);
          most = std::max(most, value);
        }
        const auto [low, high] = range_of(least, most, Limits::epsilon());
        const double step = (high - low) / bins;
        std::vector<std::int64_t>& counts = reuse<std::int64_t>(output);
        counts.assign(bins, 0);
        for (const Real<T> value : values) {
          if (!std::isfinite(value)) continue;
          const std::int64_t nearest = std::llrint((value - low) / step);
          const auto edge = static_cast<Real<T>>((static_cast<double>(nearest) * step) + low);
          ++counts[std::min(nearest - (value < edge ? 1 : 0), bins - 1)];
        }
      },
      input);
}

}  // namespace

const Workload histogram{"histogram", "counts in 256 equal bins that span the finite elements",
                         normal_samples, run, run_serially};

}  // namespace workloads
