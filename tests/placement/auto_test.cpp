// "auto", with made-up profiles for devices that really run: a GPU that is 100 times as fast as the CPU,
// behind a link that is 10 times as slow as its memory.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support/arrays.hpp"

namespace support {
namespace {

constexpr std::int64_t size = 1 << 16;

Array on_host(float number = 1) { return sf::asarray(std::vector(size, number)); }

/// A letter for each launch: c for the CPU, g for a GPU, and s for a split.
std::string places_of(const std::function<void()>& action) {
  const sf::WorkLog log;
  action();
  std::string places;
  for (const sf::WorkLog::Entry& entry : log.entries()) {
    const std::string name = entry.device.name();
    places += name == "cpu" ? 'c' : name.find('+') == std::string::npos ? 'g' : 's';
  }
  return places;
}

std::string places_of_loop(int steps, const std::function<void()>& step) {
  return places_of([&] {
    for (int turn = 0; turn < steps; ++turn) step();
  });
}

/// It leaves 1 as it is.
Array heavy(Array x, int steps = 30) {
  for (int step = 0; step < steps; ++step) x = sf::sqrt(x);
  return x;
}

using testing::MatchesRegex;

TEST(Auto, LightWorkStaysAndHeavyWorkMoves) {
  EXPECT_EQ(places_of([] { EXPECT_EQ(sf::sum(on_host() * 2).item<float>(), 2 * size); }), "c");
  EXPECT_EQ(sf::counters().bytes_uploaded, 0);
  const Array result = heavy(on_host());
  EXPECT_EQ(places_of([&] { sf::eval(result); }), "g");
  EXPECT_TRUE(result.device().is_auto());
  EXPECT_EQ(result.to_vector<float>(), std::vector(size, 1.0F));
}

TEST(Auto, ALoopMovesOnceAndStays) {
  Array u = on_host();
  const auto step = [&] { sf::eval(u = u + 1); };
  EXPECT_THAT(places_of_loop(40, step), MatchesRegex("c{8,14}g+"));
  EXPECT_EQ(sf::counters().bytes_uploaded, 4 * size);
  EXPECT_EQ(sf::counters().bytes_downloaded, 0);

  EXPECT_EQ(u.to_vector<float>(), std::vector(size, 41.0F));
  EXPECT_THAT(places_of_loop(10, step), MatchesRegex("g+"));
}

TEST(Auto, ALoopThatWritesInPlaceMovesToo) {
  Array u = on_host(0);
  const Array ones = on_host();
  EXPECT_THAT(places_of_loop(40, [&] { u[slice(1, _)] += ones[slice(1, _)]; }), MatchesRegex("c+g+"));
  EXPECT_EQ(sf::sum(u).item<float>(), 40 * (size - 1));
}

TEST(Auto, ALoopThatReadsEveryStepStaysHomeOrComesBack) {
  Array u = on_host();
  const auto reading_step = [&] { (u = u + 1).to_vector<float>(); };
  EXPECT_THAT(places_of_loop(60, reading_step), MatchesRegex("c+"));
  EXPECT_THAT(places_of_loop(60, [&] { sf::eval(u = u + 1); }), MatchesRegex("c+g+"));
  EXPECT_THAT(places_of_loop(60, reading_step), MatchesRegex("g{1,6}c+"));
  EXPECT_EQ(u[7].item<float>(), 181);
}

TEST(Auto, FreshInputsNeverAddUpToAMove) {
  const std::vector values(size, 1.0F);
  EXPECT_THAT(places_of_loop(100, [&] { sf::sum(on_host() + 1).item<float>(); }), MatchesRegex("c+"));
  EXPECT_THAT(places_of_loop(100, [&] { EXPECT_EQ(sf::stream(values).sum(), size); }), MatchesRegex("c+"));
}

TEST(Auto, AStepThatNeedsTheHostKeepsDataFromBouncing) {
  Array u = on_host();
  const Array twice_over = sf::asarray(std::vector{0, 0, 1});
  const std::string places = places_of_loop(60, [&] {
    sf::eval(u = u + 1);
    u[twice_over] = sf::asarray(std::vector{5.0F, 6.0F, 7.0F});
  });
  EXPECT_THAT(places, MatchesRegex("c+"));
  EXPECT_EQ(u[0].item<float>(), 6);
}

TEST(Auto, AnIndexedWriteFollowsItsTarget) {
  Array u = heavy(on_host());
  sf::eval(u);
  sf::reset_counters();
  u[sf::asarray(std::vector{0, 0, 1})] = sf::asarray(std::vector{5.0F, 6.0F, 7.0F});
  EXPECT_EQ(sf::sum(u).item<float>(), size + 11);
  EXPECT_LT(sf::counters().bytes_downloaded, size);
}

TEST(Auto, BringingOneStepsResultHomeKeepsTheNextThereToo) {
  Array u = on_host();
  const std::string places = places_of_loop(80, [&] {
    sf::eval(u = u + 1);
    u = u.to(sf::Device());
    sf::eval(u = u * 1);
  });
  EXPECT_THAT(places, MatchesRegex("c+"));
}

TEST(Auto, StreamsAndAlgorithmsFollowTheModel) {
  const auto churned = sf::iota(size).map(
      [](auto index) { return sf::loop(0, 200, index, [](auto step, auto x) { return (x * 3) + step; }); });
  std::int64_t total = 0;
  EXPECT_THAT(places_of([&] { total = churned.sum(); }), MatchesRegex("[gs]"));
  EXPECT_EQ(total, churned.on(sf::Device("cpu")).sum());

  auto keys = random_values<std::int32_t>(size);
  const Array unsorted = sf::asarray(keys);
  Array sorted;
  EXPECT_THAT(places_of_loop(3, [&] { sorted = sf::sort(unsorted); }), MatchesRegex("c*g+"));
  Array places;
  EXPECT_THAT(places_of_loop(3, [&] { places = sf::searchsorted(sorted, sorted); }), MatchesRegex("g+"));
  std::ranges::sort(keys);
  EXPECT_EQ(sorted.to_vector<std::int32_t>(), keys);
  EXPECT_TRUE(places.device().is_auto());
  EXPECT_EQ(places[-1].item<std::int64_t>(), std::ranges::lower_bound(keys, keys.back()) - keys.begin());

  const Array square = on_host().reshape({256, 256});
  EXPECT_EQ(places_of([&] { places = sf::matmul(square, square); }), "g");
  EXPECT_EQ(sf::max(places).item<float>(), 256);
}

TEST(Auto, ANamedDeviceIsObeyed) {
  const Array x = on_host().to(sf::Device("cpu"));
  EXPECT_THAT(places_of_loop(20, [&] { sf::eval(heavy(x)); }), MatchesRegex("c+"));
}

TEST(Auto, ChoicesRepeat) {
  const auto program = [] {
    std::string places;
    std::jthread([&] {
      Array u = on_host();
      places = places_of_loop(30, [&] { sf::eval(u = u * 2); });
    }).join();
    return places;
  };
  EXPECT_EQ(program(), program());
}

TEST(Auto, AValueIsNeverSeenWithTwoResults) {
  const Array x = sf::astype(sf::asarray(random_values<std::uint8_t>(size)), sf::float32) / 7;
  sf::eval(x);
  for (const bool starts_on_gpu : {false, true}) {
    const Array sines = sf::sin(x);
    const auto bits_seen = [&](int steps) {
      const Array ones = heavy((x * 0) + 1, steps);
      return (sines * ones).to_vector<float>();
    };
    const std::vector first = bits_seen(starts_on_gpu ? 60 : 0);
    EXPECT_TRUE(same_bits(bits_seen(starts_on_gpu ? 0 : 60), first));
    EXPECT_TRUE(same_bits(sines.to_vector<float>(), first));
  }
}

TEST(Auto, SharedMemoryIsNeverCachedOrMoved) {
  std::vector values(size, 1.0F);
  Array shared = sf::wrap(values.data(), sf::float32, {size}, sf::Device());
  const auto total = [&] {
    const sf::FuseScope fused;
    return sf::sum(heavy(shared)).item<float>();
  };
  EXPECT_EQ(places_of([&] { EXPECT_EQ(total(), size); }), "g");
  std::ranges::fill(values, 0.0F);
  EXPECT_EQ(total(), 0);
  shared.assign(heavy(on_host()));
  EXPECT_EQ(values, std::vector(size, 1.0F));

  const Array result = heavy(on_host());
  EXPECT_EQ(static_cast<const float*>(sf::raw_memory(result).handle)[9], 1);
}

TEST(Auto, AChildProcessKeepsItsArraysAndUsesTheCpu) {
  const Array result = heavy(on_host());
  ASSERT_EQ(places_of([&] { sf::eval(result); }), "g");
  const pid_t child = fork();
  if (child == 0) {
    const bool is_right = sf::sum(heavy(result)).item<float>() == size;
    sf::Device().wait();
    _exit(is_right ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Auto, ExplainGivesEachPredictionTheChoiceAndTheBreakEven) {
  const std::string light = sf::explain(on_host() + 1);
  EXPECT_THAT(light, HasSubstr("device: cpu\n"));
  EXPECT_THAT(light, HasSubstr("arithmetic intensity: 0.12 operations for each byte"));
  EXPECT_THAT(light, HasSubstr("predicted on cpu: 53.4 us (upload 0 us, run 53.4 us, download 0 us)"));
  EXPECT_THAT(light, HasSubstr(":0: 540 us (upload 267 us, run 5.52 us, download 267 us)"));
  EXPECT_THAT(light, HasSubstr("choice: cpu, at any size\n  repeated, it would move to "));
  EXPECT_THAT(sf::explain(heavy(on_host())),
              testing::ContainsRegex("choice: [a-z]+:0; it would be .* at about [0-9]+ elements"));
  EXPECT_EQ(sf::counters().launches, 0);
}

}  // namespace
}  // namespace support
