// A device that lacks something gives the right result, or an error that names it.
#include "support/support.hpp"

namespace support {
namespace {

void expect_result_or_refusal(const char* feature, const auto& compute, float wanted) {
  if (has_feature(feature)) {
    EXPECT_EQ(compute(), wanted);
  } else {
    EXPECT_ERROR(device, feature, compute());
  }
}

const std::vector threes(1000, 3.0F);

TEST(Features, Float64) {
  const auto sum = [] { return sf::iota(1000).map([](auto x) { return x * 0.5; }).sum(); };
  expect_result_or_refusal("fp64", sum, 249750);
}

TEST(Features, Subnormals) {
  const auto shrink = [] { return sf::stream(threes).map([](auto x) { return x * 0x1p-140F; }).max(); };
  expect_result_or_refusal("subnormals", shrink, 0x3p-140F);
}

TEST(Features, ExactDivision) {
  SKIP_WITHOUT("subnormals");
  const auto divide = [] { return sf::stream(threes).map([](auto x) { return 10 / x; }).max(); };
  expect_result_or_refusal("exact-division", divide, 10 / 3.0F);
}

TEST(Features, FastMathNeedsNone) {
  const auto scope = sf::fast_math();
  EXPECT_FLOAT_EQ(sf::stream(threes).map([](auto x) { return 10 / x; }).max(), 10 / 3.0F);
}

}  // namespace
}  // namespace support
