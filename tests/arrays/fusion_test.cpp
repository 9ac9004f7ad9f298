// How many kernels an expression becomes, and what stays bounded.
#include <sys/wait.h>

#include <complex>
#include <thread>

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
  EXPECT_THAT(
      sf::explain(twice),
      testing::AllOf(HasSubstr("  ends here because it is read at several offsets\n"), HasSubstr(second),
                     testing::EndsWith("intensity: 1.10 operations for each byte\n")));
  EXPECT_EQ(launches_of(twice), 2);
  EXPECT_THAT(sf::explain(twice), HasSubstr("nothing to run"));
  EXPECT_THAT(sf::explain(x[x > 0]), HasSubstr("greater, filter"));
}

TEST(Replanning, ConstantsAndInputsAreNeverStale) {
  for (const std::int64_t size : {3, 1000}) {
    for (int round = 1; round < 4; ++round) {
      const Array x = sf::asarray(std::vector(size, 1.0F * round));
      const double each = (round * round) + 10 - round;
      EXPECT_ARRAY(x * round + (10 - round), {size}, std::vector(size, each));
      EXPECT_ARRAY(sf::sum(x * round + (10 - round)), {}, {each * size});
      EXPECT_ARRAY(sf::max((x * round).reshape({1, size}), 1), {1}, {1.0 * round * round});
      EXPECT_EQ(sf::sum((x + round)[x > round - 1]).item<float>(), 2 * round * size);
      x[slice(1, _)] = -round;
      EXPECT_ARRAY(x[slice(_, 2)], {2}, {1.0 * round, -1.0 * round});
    }
  }
}

TEST(Replanning, WhatAFunctionCapturedIsNeverStale) {
  for (int edge = 1; edge < 4; ++edge) {
    std::vector elements(400, 1.0F);
    std::fill_n(elements.begin(), edge, 0);
    const Array x = sf::asarray(elements);
    EXPECT_ARRAY(sf::run_offsets(x), {3}, {0, 1.0 * edge, 400});
    std::vector counts(4, 0.0);
    counts[edge - 1] = edge;
    counts[edge] = 400 - edge;
    EXPECT_ARRAY(sf::histogram(x, 4, sf::Interval{0.5 - edge, 4.5 - edge}).counts, {4}, counts);
  }
}

TEST(Replanning, AlikeGraphsAreToldApart) {
  const Array x = sf::asarray({1, 2, 4, 8});
  const Array y = sf::asarray({5, 6, 7, 9});
  EXPECT_ARRAY(x - x, {4}, {0, 0, 0, 0});
  EXPECT_ARRAY(x - y, {4}, {-4, -4, -3, -1});
  EXPECT_ARRAY(x + y, {4}, {6, 8, 11, 17});
  EXPECT_ARRAY((x + y) * x, {4}, {6, 16, 44, 136});
  EXPECT_ARRAY((x + y) * y, {4}, {30, 48, 77, 153});
  EXPECT_ARRAY(-x[slice(0, 2)], {2}, {-1, -2});
  EXPECT_ARRAY(-x[slice(1, 3)], {2}, {-2, -4});
  EXPECT_ARRAY(-x[slice(1, _, 2)], {2}, {-2, -8});
  const Array z = sf::asarray({std::complex(1.0F, 2.0F)});
  EXPECT_ARRAY(-sf::real(z), {1}, {-1});
  EXPECT_ARRAY(-sf::imag(z), {1}, {-2});
  EXPECT_ARRAY(sf::imag(sf::positive(z)), {1}, {2});
  EXPECT_ARRAY(sf::imag(sf::conj(z)), {1}, {-2});
}

TEST(Replanning, WhatCanStillBeReadIsStillStored) {
  const Array x = stored_floats({20, 500});
  const auto is_stored = [](const Array& array) {
    return sf::explain(array).find(": sum") == std::string::npos;
  };
  for (int round = 0; round < 2; ++round) {
    const Array dropped = x - sf::sum(x, 1, sf::keepdims);
    sf::eval(dropped);

    const Array held = sf::sum(x, 1, sf::keepdims);
    sf::eval(x - held);
    EXPECT_TRUE(is_stored(held));

    Array totals = sf::sum(x, 1, sf::keepdims);
    const Array other_reader = -totals;
    const Array centred = x - std::exchange(totals, {});
    EXPECT_FALSE(is_stored(other_reader));
    sf::eval(centred);
    EXPECT_TRUE(is_stored(other_reader));
  }
}

TEST(Replanning, FastMathIsAnotherKernel) {
  if (!is_host()) GTEST_SKIP() << "one device is enough";
  const Array x = stored_floats({1000});
  const auto compiles = [&] {
    sf::reset_counters();
    sf::eval(sf::floor(x * x + x) / x);
    return sf::counters().compiles;
  };
  EXPECT_EQ(compiles(), 1);
  EXPECT_EQ(compiles(), 0);
  const auto scope = sf::fast_math();
  EXPECT_EQ(compiles(), 1);
}

TEST(Replanning, ANumberIsReadWhenItIsUsed) {
  Array number = 2;
  const Array x = sf::asarray({1, 2});
  const Array before = x * number;
  number.assign(5);
  EXPECT_ARRAY(x * number, {2}, {5, 10});
  EXPECT_ARRAY(before, {2}, {2, 4});
}

TEST(Replanning, ManyPlansKeepNoMemory) {
  const auto in_use = [] {
    sf::reset_counters();
    return sf::counters().peak_bytes;
  };
  const std::int64_t before = in_use();
  for (int size = 2; size < (is_simulated() ? 10 : 700); ++size) {
    EXPECT_ARRAY(sf::run_offsets(sf::asarray(std::vector(size, 1))), {2}, {0, 1.0 * size});
  }
  EXPECT_EQ(in_use(), before);
}

TEST(Replanning, ThreadsShareStepsAndForkMeanwhile) {
  if (!is_host()) GTEST_SKIP() << "other devices do not survive a fork";
  const Array x = sf::asarray(std::vector(300, 1));
  const auto is_right = [&](int factor) { return sf::sum(x * factor).item<int>() == 300 * factor; };
  ASSERT_TRUE(is_right(1) && is_right(2));
  std::vector<std::jthread> threads(3);
  for (int first = 0; std::jthread & thread : threads) {
    thread = std::jthread([&, first = first += 100'000] {
      for (int factor = first; factor < first + 20'000; ++factor) ASSERT_TRUE(is_right(factor));
    });
  }
  for (int round = 0; round < 10; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(is_right(round) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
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
