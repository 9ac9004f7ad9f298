// What the CUDA back end does when the driver fails it, and how it shares the process.
#include "cuda_sim/sim.hpp"
#include "runtime/registry.hpp"
#include "support/support.hpp"

namespace support {
namespace {

std::vector<int> one_plus_two() { return sf::stream(std::vector{1}, std::vector{2}).map(plus).to_vector(); }

TEST(CudaBackEnd, FailedCompile) {
  device();
  sim::fail_next_compile();
  // Its own constant, so that no other test has left it in the disk cache.
  const auto unique = sf::iota(1).map([](auto x) { return x + getpid(); });
  EXPECT_ERROR(device, "injected failure", unique.sum());
  EXPECT_EQ(unique.sum(), getpid());
  EXPECT_THAT(one_plus_two(), ElementsAre(3));
}

TEST(CudaBackEnd, FailedAllocationIsTriedAgain) {
  sim::fail_next_allocation();
  EXPECT_THAT(one_plus_two(), ElementsAre(3));
}

TEST(CudaBackEnd, LeavesNoContextCurrent) {
  one_plus_two();
  EXPECT_ERROR(value, "negative", sf::stream(std::vector{-1}).expand(identity, plus).sum());
  EXPECT_EQ(sim::context_depth(), 0);
}

TEST(CudaBackEnd, CopiesLongerThanTheStagingRing) {
  std::vector<int> values(9'000'001);
  std::iota(values.begin(), values.end(), 0);
  const sf::Array first = sf::asarray(values);
  const sf::Array second = sf::asarray(std::vector(values.size(), 7));
  EXPECT_TRUE(first.to_vector<int>() == values);
  EXPECT_TRUE(second.to_vector<int>() == std::vector(values.size(), 7));
}

// The double runs a stream's work only when something waits for it, and so meets this kernel's error only
// then.
TEST(CudaBackEnd, CopiesAsideDoNotWaitForKernels) {
  const sf::DeviceScope scope(sf::Device("cuda:2"));
  sf::runtime::Device& gpu = sf::runtime::place_of(sf::default_device());
  const sf::runtime::Buffer buffer = gpu.allocate(sizeof(int));
  sim::fail_next_kernel(700);
  const sf::Array unfinished = sf::iota(1000).to_array();
  const int sent = 7;
  int received = 0;
  gpu.upload_aside(buffer.get(), &sent, sizeof(int));
  gpu.download_aside(&received, buffer.get(), sizeof(int));
  EXPECT_EQ(received, sent);
  EXPECT_ERROR(device, "error 700", gpu.wait());
}

TEST(CudaBackEnd, AFatalErrorRuinsOnlyItsDevice) {
  const sf::Array array = sf::asarray(std::vector{1, 2}).to(sf::Device("cuda:1"));
  const auto there = sf::stream<int>(array).on(array.device());
  EXPECT_EQ(there.sum(), 3);
  sim::fail_next_kernel(700);
  EXPECT_ERROR(device, "error 700", there.sum());
  EXPECT_ERROR(device, "until the process restarts", there.sum());
  EXPECT_THAT(one_plus_two(), ElementsAre(3));
}

}  // namespace
}  // namespace support
