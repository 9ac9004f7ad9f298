// What a stream costs: passes, copies, waits and memory.
#include "support/support.hpp"

namespace support {
namespace {

constexpr auto twice = [](auto x) { return x * 2; };
constexpr auto is_large = [](auto x) { return x > 5; };

sf::Counters cost_of(const auto& action) {
  sf::reset_counters();
  const std::int64_t in_use = sf::counters().peak_bytes;
  action();
  sf::Counters cost = sf::counters();
  cost.peak_bytes -= in_use;
  return cost;
}

TEST(Counters, MapFilterMapSumIsOnePassWithNoTemporaries) {
  const sf::Array array = sf::asarray(std::vector(8 * large_size(), 3));
  const auto sum = [&] {
    EXPECT_EQ(sf::stream<int>(array).map(twice).filter(is_large).map(twice).sum(), 12 * array.size());
  };
  const sf::Counters first = cost_of(sum);
  EXPECT_EQ(first.launches, 1);
  EXPECT_EQ(first.bytes_uploaded, 0);
  EXPECT_LE(first.host_waits, 1);
  EXPECT_LE(first.peak_bytes, 16 << 10);
  EXPECT_EQ(cost_of(sum).compiles, 0);
}

TEST(Counters, StagesFuseIntoScansAndExpansions) {
  const auto numbers = sf::iota(1000).map(twice).filter(is_large);
  EXPECT_EQ(cost_of([&] { numbers.scan(0, plus).map(twice).to_array(); }).launches, 1);
  const auto expanded = numbers.expand([](auto x) { return x % 3; }, plus).filter(is_large).map(twice);
  EXPECT_EQ(cost_of([&] { expanded.sum(); }).launches, 2);
}

TEST(Counters, ArraysStayOnTheirDevice) {
  sf::Array array = sf::asarray(std::vector(1000, 1));
  const sf::Counters cost = cost_of([&] {
    for (int step = 0; step < 5; ++step) array = sf::stream<int>(array).map(twice).to_array();
  });
  EXPECT_EQ(array.device(), sf::default_device());
  EXPECT_EQ(cost.bytes_uploaded + cost.bytes_downloaded + cost.host_waits, 0);
  EXPECT_EQ(array.to_vector<int>(), std::vector(1000, 32));
}

TEST(Counters, CopiesAreCounted) {
  const std::vector values(1000, 1);
  const sf::Counters cost = cost_of([&] { sf::stream(values).map(twice).to_vector(); });
  EXPECT_EQ(cost.bytes_uploaded, is_host() ? 0 : 4000);
  EXPECT_EQ(cost.bytes_downloaded, is_host() ? 0 : 4000);
}

TEST(Counters, ATableIsUploadedOnce) {
  const auto table = sf::table<int>(std::vector(1000, 1));
  const auto sum = [&] { EXPECT_EQ(sf::iota(1000).map(table).sum(), 1000); };
  sum();
  EXPECT_EQ(cost_of(sum).bytes_uploaded, 0);
}

}  // namespace
}  // namespace support
