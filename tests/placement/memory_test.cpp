// A GPU with a small STREAMFUSE_MEMORY_LIMIT.
#include <thread>

#include "support/arrays.hpp"

namespace support {
namespace {

/// Of int32 elements.
std::int64_t filling(double share) {
  return std::llround(share * static_cast<double>(device().memory_bytes) / 4);
}

Array filled(std::int64_t size, int number) {
  return sf::iota(size).map([&](auto) { return sf::Var<int>(number); });
}

TEST(Memory, ChunksStayUnderTheLimit) {
  const std::vector values(filling(20), 2);
  std::vector<int> squares(values.size());
  sf::reset_counters();
  sf::stream(values).map([](auto x) { return x * x; }).write_to(squares);
  EXPECT_EQ(sf::stream(squares).sum(), 4 * filling(20));
  EXPECT_LE(sf::counters().peak_bytes, device().memory_bytes);
  EXPECT_EQ(sf::counters().bytes_uploaded, 8 * filling(20));
}

TEST(Memory, ColdArraysMoveToTheHostAndHotOnesStay) {
  const std::int64_t size = filling(0.2);
  const Array hot = filled(size, 100);
  std::vector<Array> cold;
  sf::reset_counters();
  for (int number = 0; number < 20; ++number) {
    cold.push_back(hot + number);
    sf::eval(cold.back());
  }
  EXPECT_EQ(sf::counters().bytes_uploaded, 0);
  EXPECT_GE(sf::counters().bytes_downloaded, 16 * 4 * size);

  cold[0][3] = 0;
  EXPECT_EQ(sf::sum(cold[0]).item<std::int64_t>(), 100 * (size - 1));
  for (int number = 1; number < 20; ++number) {
    EXPECT_EQ(cold[number].device(), hot.device());
    EXPECT_EQ(sf::sum(cold[number]).item<std::int64_t>(), (100 + number) * size);
  }
}

TEST(Memory, PinnedArraysStayPutAndRunningOutLosesNothing) {
  const Array pinned = filled(filling(0.6), 1);
  void* const address = sf::raw_memory(pinned).handle;
  const std::int64_t rows = filling(1.2) / 32;
  Array matrix = filled(rows * 32, 2).reshape({rows, 32});
  const Array turned = sf::take(matrix, sf::asarray(std::vector{0, 7}), 0) + 1;
  EXPECT_ERROR(memory, "out of memory on " + device().name, sf::eval(turned));

  EXPECT_EQ(sf::raw_memory(pinned).handle, address);
  EXPECT_EQ(sf::stream<int>(pinned).sum(), filling(0.6));
  EXPECT_EQ(sf::sum(matrix).item<std::int64_t>(), 64 * rows);
}

TEST(Memory, SlicesRowsAndWritesTakeOnlyWhatTheyReach) {
  const auto compute = [rows = filling(3) / 50] {
    Array x = noise({rows * 50});
    x[slice(7, -9, 2)] += 3;
    x[5] = 100;
    const Array matrix = x.reshape({rows, 50});
    return std::vector<Array>{x[5],
                              x[slice(1, _)] - x[slice(_, -1)],
                              x[slice(_, _, -3)] + 1,
                              sf::sum(x[slice(100, _)]),
                              sf::cumulative_sum(x[slice(3, _)]),
                              x - sf::max(x),
                              sf::sum(matrix, 1),
                              matrix - sf::min(matrix, 1, sf::keepdims),
                              matrix(slice(2, _), slice(1, -1)) + matrix(slice(_, -2), slice(2, _))};
  };
  const std::vector chunked = compute();
  sf::eval(chunked);
  EXPECT_THAT(sf::to_string(chunked[1]), HasSubstr("..."));
  const sf::DeviceScope scope(sf::Device("cpu"));
  const std::vector whole = compute();
  for (std::size_t index = 0; index < whole.size(); ++index) {
    EXPECT_TRUE(same(chunked[index], whole[index])) << index;
  }
}

TEST(Memory, AFailedWriteChangesNothing) {
  Array large = filled(filling(2), 1);
  EXPECT_ERROR(memory, "out of memory", large[sf::asarray(std::vector{0, 9})] = 5);
  EXPECT_EQ(sf::sum(large).item<std::int64_t>(), filling(2));
}

TEST(Memory, ThreadsEvictEachOthersArrays) {
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 3; ++thread) {
    threads.emplace_back([thread] {
      const std::int64_t size = filling(0.1);
      const std::vector arrays{filled(size, thread), filled(size, thread), filled(size, thread),
                               filled(size, thread)};
      for (int turn = 0; turn < 40; ++turn) EXPECT_EQ(sf::stream<int>(arrays[turn % 4]).sum(), thread * size);
    });
  }
}

}  // namespace
}  // namespace support
