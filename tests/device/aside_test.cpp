// Copies that overlap a device's kernels.
#include <sys/wait.h>

#include <future>
#include <latch>

#include "runtime/registry.hpp"
#include "runtime/workers.hpp"
#include "support/support.hpp"

namespace support {
namespace {

class Aside : public testing::Test {
 protected:
  void SetUp() override {
    if (is_host()) GTEST_SKIP() << "the cpu has no link";
  }

  /// Sends `size` numbers up, has a kernel double the last, and fetches them all.
  void round_trip(std::int64_t size, int first) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), first);
    const std::size_t bytes = size * sizeof(int);
    const sf::runtime::Buffer buffer = gpu.allocate(bytes);
    gpu.wait();
    gpu.upload_aside(buffer.get(), values.data(), bytes);
    gpu.run_source(doubling, "twice", 1, 1,
                   std::array{std::bit_cast<sf::detail::Bits>(buffer.get()), sf::detail::Bits(size - 1)});
    gpu.wait();
    std::vector<int> results(size);
    gpu.download_aside(results.data(), buffer.get(), bytes);
    values.back() *= 2;
    EXPECT_TRUE(results == values) << size;
  }

  static constexpr const char* doubling =
      "SF_KERNEL twice(SF_GLOBAL i32* values, i64 at) { values[at] *= 2; }";
  /// More chunks than a staging ring has slots, and a short one to end.
  static constexpr std::int64_t long_size = 2'000'003;

  sf::runtime::Device& gpu = sf::runtime::place_of(sf::default_device());
};

TEST_F(Aside, ThreadsTakeTurnsOnTheLink) {
  const auto loop = [&](int number) {
    for (int turn = 0; turn < 8; ++turn) {
      round_trip(std::array<std::int64_t, 4>{1, 300'000, long_size, 700'001}[(number + turn) % 4],
                 (100 * number) + turn);
      EXPECT_EQ(sf::stream(std::vector(1000, number)).sum(), 1000 * number);
    }
  };
  std::array<std::future<void>, 3> threads;
  for (int number = 0; number < 3; ++number) threads[number] = std::async(std::launch::async, loop, number);
  for (auto& thread : threads) thread.get();
}

TEST_F(Aside, CopiesGoOnWhileEveryWorkerIsBusy) {
  std::latch busy(sf::runtime::worker_count());
  std::latch copied(1);
  const auto kernel = std::async(std::launch::async, [&] {
    sf::runtime::run_tasks(sf::runtime::worker_count(), [&](std::int64_t) {
      busy.count_down();
      copied.wait();
    });
  });
  busy.wait();
  EXPECT_NO_THROW(round_trip(long_size, 1));
  copied.count_down();
  kernel.wait();
}

TEST_F(Aside, CopiesAreCounted) {
  sf::reset_counters();
  round_trip(1000, 1);
  EXPECT_EQ(sf::counters().bytes_uploaded, 4000);
  EXPECT_EQ(sf::counters().bytes_downloaded, 4000);
}

TEST_F(Aside, AForkedChildIsRefused) {
  const sf::runtime::Buffer buffer = gpu.allocate(sizeof(int));
  const pid_t child = fork();
  if (child == 0) {
    int value = 0;
    const auto is_refused = [](const auto& copy) {
      return fails(copy, sf::ErrorKind::device, "after fork()");
    };
    _exit(is_refused([&] { gpu.upload_aside(buffer.get(), &value, sizeof(int)); }) &&
                  is_refused([&] { gpu.download_aside(&value, buffer.get(), sizeof(int)); })
              ? 0
              : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace support
