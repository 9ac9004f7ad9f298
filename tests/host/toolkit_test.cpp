// Our CUDA code against NVIDIA's toolkit, where that is installed. It needs no GPU.
#include <tbb/parallel_for_each.h>

#include "backends/cuda/driver.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "base/settings.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

#if __has_include(<cudaTypedefs.h>)
#include <cudaTypedefs.h>
#endif

namespace support {
namespace {

#ifdef CUDA_VERSION

using sf::cuda::Address;

/// We declare the toolkit's enumerations as int.
template <class T>
using AsOurs = std::conditional_t<std::is_enum_v<T>, int, T>;

template <class Result, class... Parameters>
auto as_ours(Result (*)(Parameters...)) -> AsOurs<Result> (*)(AsOurs<Parameters>...);

#endif

TEST(Toolkit, PrototypesMatchItsHeaders) {
#ifdef CUDA_VERSION
#define STREAMFUSE_COMPARE(name, since, ...) \
  EXPECT_TRUE((std::is_same_v<decltype(as_ours(PFN_##name##_v##since{})), int (*)(__VA_ARGS__)>)) << #name;
  STREAMFUSE_CUDA_FUNCTIONS(STREAMFUSE_COMPARE)
#else
  GTEST_SKIP() << "the CUDA toolkit's headers were not found";
#endif
}

TEST(Toolkit, NvrtcCompilesEveryKernelThatTheSimulatorRan) {
  std::optional<sf::cuda::Nvrtc> nvrtc;
  try {
    nvrtc = sf::cuda::Nvrtc::find(13);
  } catch (const sf::Error& error) {
    GTEST_SKIP() << error.what();
  }
  const std::string folder = sf::environment_variable("STREAMFUSE_SIM_SOURCES");
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the cuda-sim tests have not run";
  const std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  tbb::parallel_for_each(paths, [&](const std::filesystem::path& path) {
    const std::string source = read_file(path);
    const bool fast_math = source.find("#define SF_FAST_MATH 1") != std::string::npos;
    for (const int capability : {75, 90}) {
      EXPECT_THAT(nvrtc->compile(source, capability, fast_math), testing::StartsWith("\177ELF")) << path;
    }
  });
}

}  // namespace
}  // namespace support
