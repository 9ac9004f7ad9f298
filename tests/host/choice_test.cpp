// The planner's decisions on made-up machines.
#include "plan/choice.hpp"

#include "support/profiles.hpp"
#include "support/support.hpp"

namespace support {
namespace {

namespace plan = sf::plan;
using plan::Situation;
using Machine = std::vector<sf::Profile>;

constexpr plan::DeviceSet cpu = 1;
constexpr plan::DeviceSet first_gpu = 2;
constexpr plan::DeviceSet second_gpu = 4;

Machine slow_link() { return {made_up("cpu", 5), made_up("cuda:0", 200, 2e9)}; }
Machine unequal() { return {made_up("cpu", 1), made_up("cuda:0", 10, 20e9), made_up("cuda:1", 30, 20e9)}; }

/// It shares the host's memory, so it is ahead only in arithmetic.
Machine integrated() {
  Machine machine{made_up("cpu", 5), made_up("opencl:0", 5, 25e9)};
  machine[1].arithmetic.float32 *= 2;
  machine[1].device.features = {"exact-division", "subnormals"};
  return machine;
}

/// From one float32 array in host memory to another.
Situation map_of(double elements, double operations_each) {
  return {.work = {.elements = elements,
                   .bytes = 8 * elements,
                   .operations = {.float32 = elements * operations_each}},
          .needs = {.subnormals = true},
          .operands = {{.bytes = 4 * elements}},
          .result_bytes = 4 * elements,
          .footprint = 8 * elements};
}

Situation splittable(Situation situation) {
  situation.can_split = true;
  return situation;
}

plan::Option choice(const Situation& situation, const Machine& machine) {
  return plan::choose(plan::list_options(situation, machine));
}

TEST(Model, ItIsARooflineWithFixedCosts) {
  const sf::Profile gpu = slow_link()[1];
  EXPECT_DOUBLE_EQ(sf::predict_run(map_of(1e9, 1).work, gpu), 5e-6 + 4e-3);
  EXPECT_DOUBLE_EQ(sf::predict_run(map_of(1e9, 100).work, gpu), 5e-6 + 50e-3);
  EXPECT_DOUBLE_EQ(sf::predict_upload(1e9, gpu), 5e-6 + 0.5);
  EXPECT_EQ(sf::predict_upload(1e9, slow_link()[0]), 0);
  EXPECT_EQ(gpu.compute_bound_intensity(), 1);
}

TEST(Model, CachesMakeSmallWorkQuicker) {
  sf::Profile host = made_up("cpu", 1);
  host.launch_seconds = 0;
  host.bandwidth = {{1e4, 400e9}, {1e8, 100e9}};
  EXPECT_DOUBLE_EQ(sf::predict_run({.bytes = 1e3}, host), 1e3 / 400e9);
  EXPECT_DOUBLE_EQ(sf::predict_run({.bytes = 1e6}, host), 1e6 / 200e9);
  EXPECT_DOUBLE_EQ(sf::predict_run({.bytes = 1e9}, host), 1e9 / 100e9);
}

TEST(Model, ItCountsARealKernelsBytesAndLoops) {
  const std::vector values(1000, 1.0F);
  const sf::WorkLog log;
  const auto twice = [](auto, auto x) { return (x * 2) + 1; };
  sf::stream(values).map([&](auto x) { return sf::loop(0, 50, x, twice); }).to_vector();
  ASSERT_EQ(log.entries().size(), 1);
  EXPECT_EQ(log.entries()[0].work.bytes, 8000);
  EXPECT_EQ(log.entries()[0].work.operations.float32, 100'000);
  EXPECT_EQ(log.entries()[0].device, sf::Device("cpu"));
}

TEST(Choice, ASlowLinkNeedsMuchArithmetic) {
  EXPECT_EQ(choice(splittable(map_of(1e8, 1)), slow_link()).devices, cpu);
  EXPECT_EQ(choice(map_of(1e8, 100), slow_link()).devices, cpu);
  EXPECT_EQ(choice(map_of(1e8, 1000), slow_link()).devices, first_gpu);
  EXPECT_EQ(choice(map_of(100, 1000), slow_link()).devices, cpu);
}

TEST(Choice, WorkStaysWithItsData) {
  Situation resident = map_of(1e8, 1);
  resident.operands[0].holders = first_gpu;
  EXPECT_EQ(choice(resident, slow_link()).devices, first_gpu);
}

TEST(Choice, StartingAndCompilingCount) {
  Machine machine = slow_link();
  machine[1].start_seconds = 0.3;
  machine[1].compile_seconds = 0.1;
  Situation situation = map_of(1e6, 1000);
  EXPECT_EQ(choice(situation, machine).devices, cpu);
  situation.setups = {{}, {.start_paid = 0.3, .compile_paid = 0.1}};
  EXPECT_EQ(choice(situation, machine).devices, first_gpu);
}

TEST(Choice, TheBreakEvenIsWhereTheChoiceChanges) {
  Machine machine = slow_link();
  machine[1].start_seconds = 0.3;
  for (const double elements : {1e3, 1e8}) {
    const double even =
        plan::find_break_even(map_of(elements, 1000), machine).value_or(plan::BreakEven{}).elements;
    EXPECT_EQ(choice(map_of(even * 0.9, 1000), machine).devices, cpu);
    EXPECT_EQ(choice(map_of(even * 1.1, 1000), machine).devices, first_gpu);
  }
  EXPECT_FALSE(plan::find_break_even(map_of(1e6, 1), machine));
}

TEST(Choice, AnIntegratedGpuHelpsOnlyWithArithmetic) {
  EXPECT_EQ(choice(splittable(map_of(1e8, 1)), integrated()).devices, cpu);
  const plan::Option heavy = choice(splittable(map_of(1e8, 1000)), integrated());
  EXPECT_EQ(heavy.devices, cpu | first_gpu);
  EXPECT_NEAR(heavy.fractions[1], 2.0 / 3, 0.02);
}

TEST(Choice, ADeviceThatWouldBreakAPromiseIsNeverChosen) {
  Situation doubles = splittable(map_of(1e8, 1000));
  doubles.needs.float64 = true;
  EXPECT_EQ(choice(doubles, integrated()).devices, cpu);

  Machine flushing = unequal();
  flushing[2].device.features = {"fp64", "exact-division"};
  Situation exact = map_of(1e8, 1000);
  EXPECT_EQ(choice(exact, flushing).devices, first_gpu);
  EXPECT_EQ(choice(splittable(exact), flushing).devices & second_gpu, 0);
  exact.needs = {};
  EXPECT_EQ(choice(exact, flushing).devices, second_gpu);
}

TEST(Choice, ACpuBehindADriverIsNeverChosen) {
  Machine machine = slow_link();
  machine[1].device.is_cpu = true;
  EXPECT_EQ(choice(splittable(map_of(1e8, 1000)), machine).devices, cpu);
}

TEST(Choice, UnequalGpusGetUnequalShares) {
  EXPECT_EQ(choice(map_of(1e8, 1000), unequal()).devices, second_gpu);
  const plan::Option split = choice(splittable(map_of(1e8, 1000)), unequal());
  EXPECT_EQ(split.devices | cpu, cpu | first_gpu | second_gpu);
  EXPECT_NEAR(split.fractions[2] / split.fractions[1], 3, 0.01);
  EXPECT_NEAR(std::accumulate(split.fractions.begin(), split.fractions.end(), 0.0), 1, 1e-12);
}

TEST(Choice, WhatDoesNotFitRunsInChunksOrAtHome) {
  EXPECT_EQ(choice(map_of(1e10, 10'000), slow_link()).devices, cpu);
  const plan::Option chunked = choice(splittable(map_of(1e10, 10'000)), slow_link());
  EXPECT_TRUE(chunked.in_parts);
  EXPECT_GT(chunked.fractions[1], 0.9);
}

TEST(Choice, SavingsForgonePayForTheMove) {
  Situation step = map_of(1e8, 1);
  double forgone = 0;
  for (;;) {
    const std::vector<plan::Option> options = plan::list_options(step, slow_link());
    const plan::Option& chosen = plan::choose(options);
    if (chosen.devices == first_gpu) {
      EXPECT_NEAR(forgone / chosen.moves, 1, 0.1);
      break;
    }
    const plan::Payment payment = plan::payment_for(chosen, options);
    ASSERT_GT(payment.saving, 0);
    forgone += payment.saving;
    step.return_paid = step.operands[0].paid += payment.moves_share;
  }
}

}  // namespace
}  // namespace support
