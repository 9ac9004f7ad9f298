// The inputs of the algorithm cases. algorithm_peers.py makes the same.
#pragma once

#include <cmath>

#include "harness.hpp"

namespace bench {

inline constexpr int top_count = 100;
inline constexpr std::int64_t row_lengths[] = {32, 256};  // NOLINT(modernize-avoid-c-arrays)
inline constexpr int bin_counts[] = {512, 8192};          // NOLINT(modernize-avoid-c-arrays)

class Keys {
 public:
  explicit Keys(const Harness& harness) : harness_(harness) {}

  /// Calls `sort(name, keys)` and `argsort(name, keys)` for each case that is wanted.
  template <class Sort, class Argsort>
  void each_sort(const Sort& sort, const Argsort& argsort) const {
    const auto both = [&](const std::string& name, bool has_argsort, const auto& key) {
      if (harness_.wants("sort_" + name)) sort("sort_" + name, make(key));
      if (has_argsort && harness_.wants("argsort_" + name)) argsort("argsort_" + name, make(key));
    };
    using Index = std::int64_t;
    both("int32", true, [](Index i) { return static_cast<std::int32_t>(bits(i, 1)); });
    both("int64", true,
         [](Index i) { return static_cast<Index>((std::uint64_t{bits(i, 1)} << 32) | bits(i, 2)); });
    both("float32", true, [](Index i) { return static_cast<float>(unit(i, 1)); });
    both("float64", false, [](Index i) { return unit(i, 1) + (unit(i, 2) * 0x1p-32); });
    both("normal32", false, [](Index i) { return static_cast<float>(normal(i)); });
    both("normal64", true, normal);
    both("int16", true, [](Index i) { return static_cast<std::int16_t>(bits(i, 1)); });
    both("sorted", true, [](Index i) { return static_cast<std::int32_t>(i); });
    both("reversed", true, [](Index i) { return static_cast<std::int32_t>(-i); });
    both("equal", false, [](Index) { return std::int32_t{7}; });
    both("few", true, [](Index i) { return static_cast<std::int32_t>(bits(bits(i, 1) % 16, 2)); });
    both("zipf", true, zipf);
  }

  /// About 16 of each value.
  std::vector<std::int32_t> repeated() const {
    return make([&](std::int64_t i) {
      return static_cast<std::int32_t>(bits(bits(i, 1) % (harness_.size() / 16), 2));
    });
  }

  /// Even numbers, rising, and a quarter as many queries among them.
  std::vector<std::int32_t> table() const {
    return make([](std::int64_t i) { return static_cast<std::int32_t>(2 * i); });
  }
  std::vector<std::int32_t> queries() const {
    auto all =
        make([&](std::int64_t i) { return static_cast<std::int32_t>(bits(i, 1) % (2 * harness_.size())); });
    all.resize(all.size() / 4);
    return all;
  }

  /// Offsets of segments that have from 0 to 8 elements or, if skewed, one in a hundred times far more.
  std::vector<std::int64_t> offsets(bool skewed) const {
    std::vector<std::int64_t> edges{0};
    for (std::int64_t i = 0; edges.back() < harness_.size(); ++i) {
      const std::int64_t length =
          skewed && i % 100 == 0 ? std::min(zipf(i), harness_.size() / 16) : bits(i, 1) % 9;
      edges.push_back(std::min(edges.back() + length, harness_.size()));
    }
    return edges;
  }

 private:
  static std::uint32_t bits(std::int64_t index, std::uint32_t seed) { return scramble(index + (seed << 29)); }
  static double unit(std::int64_t index, std::uint32_t seed) { return (bits(index, seed) + 0.5) * 0x1p-32; }
  static double normal(std::int64_t i) {
    return std::sqrt(-2 * std::log(unit(i, 1))) * std::cos(2 * M_PI * unit(i, 2));
  }
  /// With the exponent 4/3.
  static std::int64_t zipf(std::int64_t i) {
    return static_cast<std::int64_t>(std::min(std::pow(unit(i, 1), -3), 1e18));
  }

  template <class Key>
  auto make(const Key& key) const -> std::vector<decltype(key(0))> {
    std::vector<decltype(key(0))> keys(harness_.size());
    for (std::int64_t index = 0; index < harness_.size(); ++index) keys[index] = key(index);
    return keys;
  }

  const Harness& harness_;
};

/// The sum of the first third, which depends on the order.
template <class T>
double leading_total(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.begin() + ((values.size() + 2) / 3), 0.0);
}

}  // namespace bench
