// Keys of any type and distribution, and what the standard library makes of them.
#pragma once

#include "support/arrays.hpp"

namespace support {

using Indices = std::vector<std::int64_t>;

enum class Pattern : std::uint8_t {
  uniform,
  sorted,
  reversed,
  equal,
  few,
  zipf,
  normal,
  extremes,
  clustered
};

inline constexpr std::array all_patterns{Pattern::uniform, Pattern::sorted,   Pattern::reversed,
                                         Pattern::equal,   Pattern::few,      Pattern::zipf,
                                         Pattern::normal,  Pattern::extremes, Pattern::clustered};
inline constexpr std::array all_key_types{sf::boolean, sf::int8,    sf::int16,   sf::int32,
                                          sf::int64,   sf::uint8,   sf::uint16,  sf::uint32,
                                          sf::uint64,  sf::float16, sf::float32, sf::float64};

struct Keys {
  Keys(sf::Type type, Pattern pattern, std::int64_t size, std::uint64_t seed = 1);

  /// With NaNs last, either way.
  static bool is_before(long double a, long double b, sf::Order order = sf::ascending);
  /// By std::stable_sort, within each segment.
  Indices order(sf::Order direction = sf::ascending, Indices offsets = {}) const;
  /// Whether the array has the keys from these positions, bit for bit but for NaNs.
  testing::AssertionResult match(const Array& got, const Indices& positions) const;

  sf::Type type;
  std::vector<long double> values;
  Array array;
  std::string name;
};

Indices indices(const Array& array);
/// Offsets for segments of these lengths.
Indices offsets_of(const Indices& lengths);
/// Empty ones at the ends and among tiny ones, some of each size up to `huge`, and one of that.
Indices mixed_offsets(std::int64_t huge);

}  // namespace support
