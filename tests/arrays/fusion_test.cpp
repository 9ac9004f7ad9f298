// How many kernels an expression becomes, and what stays bounded.
#include "support/arrays.hpp"

namespace support {
namespace {

Array stored_floats(const sf::Shape& shape) {
  const Array floats = sf::astype(noise(shape), sf::float32);
  sf::eval(floats);
  return floats;
}

Array softmax(const Array& x) {
  const Array weights = sf::exp(x - sf::max(x, -1, sf::keepdims));
  return weights / sf::sum(weights, -1, sf::keepdims);
}

Array neighbours(const Array& u) {
  const sf::Slice inner = slice(1, -1);
  return 0.25 *
         (u(slice(_, -2), inner) + u(slice(2, _), inner) + u(inner, slice(_, -2)) + u(inner, slice(2, _)));
}

TEST(Fusion, RowSoftmaxIsOneKernel) {
  const Array x = stored_floats({9, 333});
  const Array result = softmax(x);
  EXPECT_EQ(launches_of(result), 1);
  const std::vector<double> row = doubles(x[8]);
  const double total = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus<>(),
                                             [](double each) { return std::exp(each); });
  EXPECT_ARRAY(result(8, -1), {}, {std::exp(row.back()) / total}, 1e-8);
  EXPECT_ARRAY(sf::sum(result, 1), {9}, std::vector(9, 1.0), 1e-6);
}

TEST(Fusion, AStencilOfSlicesIsOneKernel) {
  const Array u = stored_floats({40, 50});
  const Array next = stored_floats({40, 50});
  sf::reset_counters();
  next(slice(1, -1), slice(1, -1)) = neighbours(u);
  EXPECT_EQ(sf::counters().launches, 1);
  const std::vector<double> old = doubles(u);
  EXPECT_ARRAY(next(1, slice(0, 2)), {2}, {old[50], (old[1] + old[101] + old[50] + old[52]) / 4});
}

TEST(Fusion, AllPairsForceStoresNoPairs) {
  const std::int64_t count = is_simulated() ? 100 : 1000;
  const Array position = stored_floats({count, 3});
  sf::reset_counters();
  const std::int64_t in_use = sf::counters().peak_bytes;
  const Array apart = position(newaxis) - position(_, newaxis);
  const Array squared = sf::sum(apart * apart, -1, sf::keepdims) + 1;
  const Array force = sf::sum(apart / (squared * sf::sqrt(squared)), 1);
  EXPECT_LE(launches_of(force), 2);
  EXPECT_LT(sf::counters().peak_bytes - in_use, count * count / 2);

  const std::vector<double> p = doubles(position);
  double wanted = 0;
  for (std::size_t at = 0; at < p.size(); at += 3) {
    wanted += (p[at + 2] - p[2]) /
              std::pow(1 + std::pow(std::hypot(p[at] - p[0], p[at + 1] - p[1], p[at + 2] - p[2]), 2), 1.5);
  }
  EXPECT_ARRAY(force(0, 2), {}, {wanted}, 1e-4);
}

TEST(Fusion, MasksStayLazy) {
  const Array x = stored_floats({2000});
  const Array mask = x > 0.5;
  double wanted = 0;
  for (const double each : doubles(x)) wanted += each > 0.5 ? std::sqrt(each) : 0;
  sf::reset_counters();
  EXPECT_NEAR(sf::sum(sf::sqrt(x[x > 0.5])).item<float>(), wanted, 0.01);
  EXPECT_EQ(sf::counters().launches, 1);

  const Array both = x[mask] + (2 * x)[mask];
  EXPECT_EQ(launches_of(both), 1);
  EXPECT_EQ(both.size(), sf::count_nonzero(mask).item<int>());

  sf::reset_counters();
  x[mask] = -x[mask];
  sf::eval(x);
  EXPECT_EQ(sf::counters().launches, 1);
  EXPECT_ARRAY(sf::max(x), {}, {0});
}

TEST(Fusion, RepeatIsALazyExpansion) {
  const Array values = sf::asarray({1, 2, 3});
  const Array counts = sf::asarray({4000, 0, 1000});
  sf::reset_counters();
  const std::int64_t in_use = sf::counters().peak_bytes;
  EXPECT_EQ(sf::sum(sf::square(sf::repeat(values, counts))).item<int>(), 13'000);
  EXPECT_EQ(sf::counters().launches, 2);
  EXPECT_LT(sf::counters().peak_bytes - in_use, 10'000);
}

TEST(Fusion, SiblingsShareAPass) {
  const Array x = stored_floats({30, 40});
  const Array total = sf::sum(x, 1);
  const Array peak = sf::max(x, 1);
  sf::reset_counters();
  sf::eval(total, peak);
  EXPECT_EQ(sf::counters().launches, 1);
  EXPECT_TRUE(same(total + peak, sf::sum(x, 1) + sf::max(x, 1)));
}

TEST(Fusion, AValueHasOneResultHoweverItIsRead) {
  const Array x = stored_floats({20, 500}) / 7;
  const Array grown = sf::exp(x);
  const Array totals = sf::sum(x, 1);
  const std::vector<double> in_passing = doubles(sf::copy(grown(0, slice(0, 200))));
  const std::vector<double> fused_totals = doubles((x * 0 + totals(_, newaxis))(_, 0));
  EXPECT_ARRAY(grown(0, slice(0, 200)), {200}, in_passing);
  EXPECT_ARRAY(totals, {20}, fused_totals);
}

TEST(Fusion, AScanLeavesAHeldReductionAsItWas) {
  const Array x = sf::ones({3, 20}, sf::float32);
  const Array totals = sf::sum(x, 1, sf::keepdims);
  EXPECT_ARRAY(sf::cumulative_sum(x * totals, 0)(_, 0), {3}, {20, 40, 60});
  EXPECT_ARRAY(totals, {3, 1}, {20, 20, 20});
}

TEST(Fusion, ExplainSaysWhyKernelsEnd) {
  const Array x = stored_floats({100, 100});
  const Array twice = neighbours(neighbours(x));
  const std::string second = "kernel 2: add, add, add, multiply\n  reads 38416 bytes, and writes 36864\n";
  EXPECT_THAT(sf::explain(twice),
              testing::EndsWith("  ends here because it is read at several offsets\n" + second));
  EXPECT_EQ(launches_of(twice), 2);
  EXPECT_THAT(sf::explain(twice), HasSubstr("nothing to run"));
  EXPECT_THAT(sf::explain(x[x > 0]), HasSubstr("greater, filter"));
}

TEST(Bounds, WideGraph) {
  Array total = sf::zeros({50}, sf::int32);
  for (int count = 0; count < 700; ++count) total = total + sf::asarray(std::vector(100, 1))(slice(_, _, 2));
  EXPECT_ARRAY(total, {50}, std::vector(50, 700.0));
}

TEST(Bounds, DeepGraphReadOrDropped) {
  const int steps = is_simulated() ? 5000 : 500'000;
  for (const bool is_read : {true, false}) {
    Array x = sf::asarray({0});
    for (int step = 0; step < steps; ++step) x = x + 1;
    if (!is_read) continue;
    EXPECT_ARRAY(x, {1}, {1.0 * steps});
  }
}

TEST(Bounds, UnreadLoopRepeatsItsKernels) {
  Array u = stored_floats({400});
  std::vector<float> model = u.to_vector<float>();
  sf::reset_counters();
  for (int step = 0; step < (is_simulated() ? 100 : 10'000); ++step) {
    const Array inner = (u(slice(_, -2)) + u(slice(2, _))) * 0.5;
    u = sf::concat({u(slice(_, 1)), inner, u(slice(-1, _))});
    const std::vector<float> old = model;
    for (std::size_t at = 1; at + 1 < old.size(); ++at) model[at] = (old[at - 1] + old[at + 1]) * 0.5F;
  }
  EXPECT_EQ(u.to_vector<float>(), model);
  EXPECT_LE(sf::counters().compiles, 6);
}

TEST(Bounds, UnreadShrinkingStencil) {
  Array u = sf::astype(sf::arange(2000), sf::float32);
  sf::reset_counters();
  for (int step = 0; step < 300; ++step) u = (u(slice(_, -2)) + u(slice(1, -1)) + u(slice(2, _))) / 3;
  EXPECT_ARRAY(u(slice(0, 2)), {2}, {300, 301});
  EXPECT_LE(sf::counters().compiles, 8);
}

TEST(Bounds, TimeSteppingCompilesNothingAndStaysFlat) {
  const Array u = stored_floats({30, 40});
  const auto run = [&](int steps) {
    sf::reset_counters();
    for (int step = 0; step < steps; ++step) {
      u(slice(1, -1), slice(1, -1)) = neighbours(u);
      u(0, _) = 0.5 * step;
    }
    return sf::counters();
  };
  const sf::Counters early = run(5);
  const sf::Counters late = run(60);
  EXPECT_EQ(late.compiles, 0);
  EXPECT_LE(late.peak_bytes, early.peak_bytes);
}

TEST(Bounds, RowByRowNeverCopiesTheMatrix) {
  const Array m = sf::copy(sf::ones({200, 300}, sf::int64));
  m(0, 0) = 1;
  sf::reset_counters();
  const std::int64_t in_use = sf::counters().peak_bytes;
  for (int row = 1; row < 200; ++row) m[row] = 2 * m[row - 1];
  EXPECT_LT(sf::counters().peak_bytes - in_use, 10'000);
  EXPECT_ARRAY(m(40, 7), {}, {0x1p40});
}

TEST(Bounds, ManyArraysAtOnce) {
  const Array x = sf::asarray({1, 2});
  std::vector<Array> shifted(800);
  for (int index = 0; index < 800; ++index) shifted[index] = x + index;
  sf::reset_counters();
  sf::eval(shifted);
  EXPECT_EQ(sf::counters().launches, 100);
  EXPECT_ARRAY(shifted.back(), {2}, {800, 801});
}

TEST(Bounds, UnreadSumsLetGoOfTheirInputs) {
  if (is_simulated()) GTEST_SKIP() << "too large for a simulator";
  Array x = sf::zeros({1 << 21}, sf::int64);
  std::vector<Array> log(100);
  sf::reset_counters();
  const std::int64_t in_use = sf::counters().peak_bytes;
  for (Array& entry : log) {
    sf::eval(x += 1);
    entry = sf::max(x * 2);
  }
  EXPECT_LT(sf::counters().peak_bytes - in_use, 400 << 20);
  EXPECT_ARRAY(log[2] + log.back(), {}, {206});
}

TEST(Bounds, KeptInputs) {
  const std::vector ones(is_simulated() ? 1000 : 1 << 18, 1.0F);
  const int count = is_host() && !is_simulated() ? 10'000 : 200;
  Array total = sf::zeros({std::ssize(ones)}, sf::float32);
  sf::reset_counters();
  const std::int64_t in_use = sf::counters().peak_bytes;
  for (int step = 0; step < count; ++step) total += sf::asarray(ones);
  EXPECT_ARRAY(sf::min(total), {}, {1.0 * count});
  EXPECT_LT(sf::counters().peak_bytes - in_use, 32 * 4 * std::ssize(ones));
}

}  // namespace
}  // namespace support
