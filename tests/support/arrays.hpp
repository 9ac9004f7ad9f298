#pragma once

#include "support/support.hpp"

namespace support {

using sf::_;
using sf::Array;
using sf::newaxis;
using sf::slice;

template <class T = int>
Array make(const sf::Shape& shape, const std::vector<T>& elements) {
  return sf::asarray(elements).reshape(shape);
}

/// Stored int32 elements from -5 to 5 or so, in no pattern.
Array noise(const sf::Shape& shape, std::uint32_t seed = 1);

/// The shape, and the elements, converted on the host.
testing::AssertionResult holds(const Array& array, const sf::Shape& shape,
                               const std::vector<double>& elements, double tolerance = 0);
testing::AssertionResult same(const Array& got, const Array& wanted, double tolerance = 0);
std::vector<double> doubles(const Array& array);

/// How many kernels reading the array runs.
std::int64_t launches_of(const Array& array);

}  // namespace support

#define EXPECT_ARRAY(...) EXPECT_TRUE(support::holds(__VA_ARGS__))
