// What all the tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>
#include <streamfuse/streamfuse.hpp>

namespace sf = streamfuse;

namespace support {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// About a million, or STREAMFUSE_TEST_SIZE, which is set lower for simulators.
std::int64_t large_size();
bool is_simulated();
/// Around the vector, warp, group and tile widths, and large_size().
std::vector<std::int64_t> lengths();

/// STREAMFUSE_DEVICE's, or the CPU.
const sf::DeviceInfo& device();
bool is_host();
bool has_feature(std::string_view feature);

/// Extremes, small numbers and arbitrary bits, mixed.
sf::detail::Bits random_bits(sf::Type type, std::mt19937_64& generator);

template <class T>
std::vector<T> random_values(std::int64_t size, std::uint64_t seed = 1) {
  std::mt19937_64 generator(seed);
  auto leaves = sf::detail::flatten(T{});
  std::vector<T> values(size);
  for (auto&& value : values) {
    for (auto& leaf : leaves) leaf.bits = random_bits(leaf.type, generator);
    value = sf::detail::unflatten<T>(leaves.data());
  }
  return values;
}

/// Empty if the leaves have the same bits, taking all NaNs as one.
std::string difference(std::span<const sf::detail::Scalar> got, std::span<const sf::detail::Scalar> wanted);

template <class T>
testing::AssertionResult same_bits(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got.size() != wanted.size()) {
    return testing::AssertionFailure() << got.size() << " elements, not " << wanted.size();
  }
  for (std::size_t index = 0; index < got.size(); ++index) {
    const std::string text =
        difference(sf::detail::flatten<T>(got[index]), sf::detail::flatten<T>(wanted[index]));
    if (!text.empty()) return testing::AssertionFailure() << "element " << index << ", " << text;
  }
  return testing::AssertionSuccess();
}

template <class T>
testing::AssertionResult same_bits(const T& got, const T& wanted) {
  return same_bits(std::vector{got}, std::vector{wanted});
}

testing::AssertionResult fails(const std::function<void()>& action, sf::ErrorKind kind,
                               std::string_view words);

inline constexpr auto identity = [](auto x) { return x; };
inline constexpr auto plus = [](auto a, auto b) { return a + b; };

}  // namespace support

/// The expression throws an sf::Error of this kind, whose message has these words.
#define EXPECT_ERROR(kind, words, ...) \
  EXPECT_TRUE(support::fails([&] { static_cast<void>(__VA_ARGS__); }, sf::ErrorKind::kind, words))

#define SKIP_WITHOUT(feature) \
  if (!support::has_feature(feature)) GTEST_SKIP() << support::device().name << " has no " << (feature)
