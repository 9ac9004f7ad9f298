// Each device's own sort, against std::stable_sort.
#include "algorithms/keys.hpp"

namespace support {
namespace {

void check(const Keys& keys, sf::Order order) {
  const Indices wanted = keys.order(order);
  ASSERT_TRUE(keys.match(sf::sort(keys.array, order), wanted));
  ASSERT_TRUE(indices(sf::argsort(keys.array, order)) == wanted) << keys.name;
}

/// A GPU's sort does not depend on how the keys are spread, but for the bits that vary.
void check_patterns(std::initializer_list<sf::Type> types) {
  for (const sf::Type type : types) {
    for (const Pattern pattern : all_patterns) {
      const bool turns = is_host() ? static_cast<int>(pattern) % 2 == 0 : sf::is_signed(type);
      check(Keys(type, pattern,
                 !is_host()                                                         ? 2500
                 : sf::size_of(type) < 4 || type == sf::uint32 || type == sf::int64 ? 70001
                                                                                    : large_size()),
            sf::Order(turns));
      for (const std::int64_t size : {7, 300, 5000}) {
        if (is_host()) check(Keys(type, pattern, size), sf::Order(!turns));
      }
    }
  }
}

TEST(KeySort, NarrowIntegers) { check_patterns({sf::boolean, sf::int8, sf::uint8, sf::int16, sf::uint16}); }
TEST(KeySort, WideIntegers) { check_patterns({sf::int32, sf::uint32, sf::int64, sf::uint64}); }
TEST(KeySort, Floats) { check_patterns({sf::float16, sf::float32, sf::float64}); }

TEST(KeySort, EveryShortLength) {
  if (!is_host()) GTEST_SKIP() << "only the cpu has a network for each length";
  for (const sf::Type type : {sf::uint8, sf::int16, sf::float32, sf::int64}) {
    for (std::int64_t size = 0; size < 600; ++size) {
      check(Keys(type, size % 3 == 0 ? Pattern::extremes : Pattern::uniform, size, size), sf::ascending);
    }
  }
}

TEST(KeySort, PayloadsOfEachWidthFollowTheirKeys) {
  if (!is_host()) GTEST_SKIP() << "Skeletons has a GPU's payloads";
  for (const sf::Type payload : {sf::uint8, sf::int16, sf::float32, sf::uint64}) {
    for (const std::int64_t size : {200, 70001}) {
      const Keys values(payload, Pattern::uniform, size, 2);
      for (const sf::Type type : {sf::int16, sf::float32, sf::float64}) {
        for (const Pattern pattern : {Pattern::sorted, Pattern::normal, Pattern::extremes, Pattern::few}) {
          const Keys keys(type, pattern, size);
          const Indices order = keys.order();
          const sf::Keyed sorted = sf::sort_by_key(keys.array, values.array);
          ASSERT_TRUE(keys.match(sorted.keys, order));
          ASSERT_TRUE(values.match(sorted.values, order)) << keys.name;
        }
      }
    }
  }
}

TEST(KeySort, ExtraMemoryIsAtMostOneCopy) {
  const std::int64_t size = is_host() ? 1 << 21 : 1 << 16;
  const std::int64_t small_constant = is_host() ? (1 + device().compute_units) << 20 : 128 << 10;
  const auto extra = [&](std::int64_t result_bytes, const auto& sort) {
    sf::reset_counters();
    const std::int64_t before = sf::counters().peak_bytes;
    sort();
    return sf::counters().peak_bytes - before - (result_bytes * size) - small_constant;
  };
  for (const Pattern pattern : {Pattern::uniform, Pattern::zipf, Pattern::clustered}) {
    const Keys keys(sf::int64, pattern, size);
    const Array narrow = sf::astype(keys.array, sf::int32);
    sf::eval(narrow);
    EXPECT_LE(extra(8, [&] { sf::sort(keys.array); }), 8 * size) << keys.name;
    EXPECT_LE(extra(8, [&] { sf::argsort(keys.array); }), 16 * size) << keys.name;
    EXPECT_LE(extra(8, [&] { sf::sort_by_key(narrow, narrow); }), 8 * size) << keys.name;
  }
}

}  // namespace
}  // namespace support
