// These stand apart because Oclgrind cannot be called from several threads.
#include <thread>

#include "support/arrays.hpp"

namespace support {
namespace {

TEST(Threads, ShareAPendingArray) {
  const Array shared = sf::arange(5000) * 2;
  std::vector<std::int64_t> sums(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (int number = 0; number < 8; ++number) {
      threads.emplace_back([&, number] {
        for (int turn = 0; turn < (is_simulated() ? 2 : 20); ++turn) {
          sums[number] = sf::sum(shared + number).item<std::int64_t>() - shared[number].item<int>();
        }
      });
    }
  }
  for (int number = 0; number < 8; ++number) EXPECT_EQ(sums[number], (4999 * 5000) + (4998 * number));
}

}  // namespace
}  // namespace support
