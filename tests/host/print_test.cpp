// The expected texts are what NumPy 2 prints.
#include <complex>

#include "support/arrays.hpp"
#include "support/records.hpp"

namespace support {
namespace {

using sf::to_string;

TEST(Print, Numbers) {
  EXPECT_EQ(to_string(make({2, 2}, {1, -20, 300, 4})), "[[  1 -20]\n [300   4]]");
  EXPECT_EQ(to_string(sf::asarray({true, false})), "[ True False]");
  EXPECT_EQ(to_string(sf::asarray({1.0, 0.25, sf::nan, -sf::inf})), "[1.   0.25  nan -inf]");
  EXPECT_EQ(to_string(sf::asarray({0.1F, 1 / 3.0F})), "[0.1        0.33333334]");
  EXPECT_EQ(to_string(sf::asarray({1.5e-7, 1e100})), "[1.5e-007 1.0e+100]");
  EXPECT_EQ(to_string(sf::asarray({std::complex(1.0, -2.5), std::complex(0.5, 10.0)})),
            "[1.  -2.5j 0.5+10.j ]");
  EXPECT_EQ(to_string(sf::asarray({Trade{1.5, 10}, Trade{2, 3}})), "[(1.5, 10) (2. ,  3)]");
}

TEST(Print, SingleNumbersAndEmptyArrays) {
  EXPECT_EQ(to_string(sf::asarray(2.0)), "2.0");
  EXPECT_EQ(to_string(sf::asarray(1 / 3.0)), "0.3333333333333333");
  EXPECT_EQ(to_string(sf::asarray(1e-5F)), "1e-05");
  EXPECT_EQ(to_string(sf::asarray(std::complex(1.0, -2.0))), "(1-2j)");
  EXPECT_EQ(to_string(sf::zeros({3, 0})), "[]");
}

TEST(Print, LongArraysWrapOrAreCut) {
  EXPECT_EQ(to_string(sf::arange(26)),
            "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
  EXPECT_EQ(to_string(sf::arange(2000).reshape({2, 1, -1})),
            "[[[   0    1    2 ...  997  998  999]]\n\n [[1000 1001 1002 ... 1997 1998 1999]]]");
  EXPECT_EQ(to_string(sf::arange(std::int64_t{1} << 40)[slice(_, _, 1 << 30)] >> 30),
            "[   0    1    2 ... 1021 1022 1023]");
}

}  // namespace
}  // namespace support
