// The simulator catches each kind of fault that it is there for.
#include <thread>

#include "backends/cuda/context.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "cuda_sim/sim.hpp"
#include "support/support.hpp"

namespace support {
namespace {

using sf::cuda::driver;

class Strictness : public testing::Test {
 protected:
  static constexpr std::size_t bytes = 1000;

  Strictness() {
    unsetenv("STREAMFUSE_SIM_SOURCES");
    driver().cuMemAlloc(&buffer, bytes);
  }

  /// Of a kernel that has `int* data` and `int t`, its thread.
  int launch(const std::string& body, unsigned blocks = 1, unsigned threads = 128) {
    const std::string source =
        R"(extern "C" __global__ __launch_bounds__(128, 1) void kernel(int* data) { int t = threadIdx.x; )" +
        body + "}";
    CUmod_st* module = nullptr;
    CUfunc_st* function = nullptr;
    driver().cuModuleLoadData(&module, sf::cuda::Nvrtc::find(13).compile(source, 90, false).c_str());
    driver().cuModuleGetFunction(&function, module, "kernel");
    void* argument = &buffer;
    return driver().cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, scope.stream(), &argument,
                                   nullptr);
  }

  std::vector<int> run(const std::string& body, unsigned blocks = 1) {
    EXPECT_EQ(launch(body, blocks), 0);
    std::vector<int> data(128);
    driver().cuMemcpyDtoHAsync(data.data(), buffer, 4 * data.size(), scope.stream());
    scope.synchronize();
    return data;
  }

  sf::cuda::Context context{0};
  sf::cuda::Context::Scope scope{context};
  sf::cuda::Address buffer = 0;
};

TEST_F(Strictness, MissingBarrier) {
  const auto mirror = [](const std::string& barrier) {
    return "__shared__ int cells[128]; cells[t] = t;" + barrier + "data[t] = t + cells[127 - t];";
  };
  EXPECT_EQ(run(mirror("__syncthreads();")), std::vector(128, 127));
  EXPECT_NE(run(mirror("")), std::vector(128, 127));
}

TEST_F(Strictness, MissingWait) {
  int value = 0;
  driver().cuMemsetD8Async(buffer, 1, 4, scope.stream());
  driver().cuMemcpyDtoHAsync(&value, buffer, 4, scope.stream());
  EXPECT_EQ(value, 0);
  scope.synchronize();
  EXPECT_EQ(value, 0x01010101);
}

TEST_F(Strictness, BlocksStartOutOfOrder) {
  driver().cuMemsetD8Async(buffer, 0, bytes, scope.stream());
  const std::vector<int> data = run("if (t == 0) data[1 + atomicAdd((unsigned*)data, 1)] = blockIdx.x;", 127);
  EXPECT_EQ(data.front(), 127);
  EXPECT_FALSE(std::is_sorted(data.begin() + 1, data.end()));
}

TEST_F(Strictness, NewMemoryIsPoisoned) { EXPECT_THAT(run(""), testing::Each(testing::Ne(0))); }

TEST_F(Strictness, DriverErrors) {
  EXPECT_EQ(launch("", 0), 1);
  EXPECT_EQ(launch("", 1, 129), 1);
  EXPECT_EQ(driver().cuMemAlloc(&buffer, 0), 1);
  EXPECT_EQ(driver().cuMemsetD8Async(buffer, 0, bytes + 1, scope.stream()), 1);
  std::thread([&] { EXPECT_EQ(driver().cuMemFree(buffer), 201); }).join();
}

TEST_F(Strictness, HandlesBelongToOneDevice) {
  CUevent_st* event = nullptr;
  driver().cuEventCreate(&event, 0);
  sf::cuda::Context other_context(3);
  {
    const sf::cuda::Context::Scope other(other_context);
    EXPECT_EQ(driver().cuStreamSynchronize(scope.stream()), 400);
    EXPECT_EQ(driver().cuEventRecord(event, other.stream()), 400);
    EXPECT_EQ(driver().cuMemsetD8Async(buffer, 0, bytes, other.stream()), 1);
    EXPECT_EQ(driver().cuMemFree(buffer), 1);
    EXPECT_EQ(driver().cuMemAlloc(&buffer, bytes), 0);
  }
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // It ruins the context, so it has a process of its own.
  EXPECT_EXIT(
      _exit(launch("data[t] = t;") == 0 && driver().cuStreamSynchronize(scope.stream()) == 700 ? 0 : 1),
      testing::ExitedWithCode(0), "");
}

TEST_F(Strictness, TwoStreamsNeedAWaitBetweenThem) {
  CUstream_st* other = nullptr;
  driver().cuStreamCreate(&other, 1);
  driver().cuMemsetD8Async(buffer, 1, 4, scope.stream());
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(driver().cuMemsetD8Async(buffer, 2, 4, other), "another had unfinished work");
  scope.synchronize();
  EXPECT_EQ(driver().cuMemsetD8Async(buffer, 2, 4, other), 0);
}

TEST_F(Strictness, OtherProcessesHoldMemory) {
  const std::size_t room = sim::setting("STREAMFUSE_SIM_MEMORY", 0);
  EXPECT_GT(device().memory_bytes, room);
  EXPECT_EQ(driver().cuMemAlloc(&buffer, room), sf::cuda::out_of_memory);
}

TEST_F(Strictness, UndefinedBehaviourStopsTheTest) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(*std::bit_cast<volatile int*>(buffer) = 1, "");
  EXPECT_DEATH(run("struct __align__(16) Pack { int words[4]; }; *(Pack*)(data + 1) = Pack{};"), "");
  EXPECT_DEATH(run("data[250] = 1;"), "wrote outside a buffer of 1000 bytes");
  EXPECT_DEATH(run("if (t < 64) __syncthreads();\n else __syncthreads();"), "different barriers");
  EXPECT_DEATH(run("if (t % 2) __ballot_sync(~0u, 1); __syncthreads();"), "waits for lanes");
  EXPECT_DEATH(run("while (*(volatile int*)data) __nanosleep(1);"), "never comes");
}

}  // namespace
}  // namespace support
