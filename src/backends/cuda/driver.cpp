#include "backends/cuda/driver.hpp"

#include <cstdint>

#include "base/shared_library.hpp"

namespace streamfuse::cuda {

namespace {

std::string_view why_init_failed(Result result) {
  switch (result) {
    case 3: return "it cannot start, as happens after fork() if the parent had used CUDA";
    case 34: return "it is the toolkit's stub, not a driver";
    case 100: return "it finds no GPU";
    case 803: return "it does not match the kernel's display driver";
    case 804: return "this GPU does not support forward compatibility";
    default: return "it cannot start";
  }
}

Driver load() {
  const SharedLibrary library("libcuda.so.1");
  if (const Result result = library.find<Result(unsigned)>("cuInit")(0)) {
    fail(ErrorKind::device, "libcuda.so.1 was loaded, but {} (cuInit gave error {})", why_init_failed(result),
         result);
  }
  Driver loaded;
  library.find<Result(int*)>("cuDriverGetVersion")(&loaded.version);
  if (loaded.version < api_version) {
    fail(ErrorKind::device,
         "the driver supports CUDA {}.{}, and 12.0 is needed: install version 525 or later",
         loaded.version / 1000, loaded.version % 1000 / 10);
  }
  // dlsym would give each name's oldest form, with 32-bit sizes.
  const auto look_up =
      library.find<Result(const char*, void**, int, std::uint64_t, int*)>("cuGetProcAddress_v2");
  const auto resolve = [&]<class Function>(Function*& function, const char* name) {
    void* address = nullptr;
    int detail = 0;
    if (look_up(name, &address, api_version, 0, &detail) != success || address == nullptr) {
      fail(ErrorKind::device, "libcuda.so.1 lacks {}", name);
    }
    function = reinterpret_cast<Function*>(address);
  };
#define STREAMFUSE_RESOLVE(name, ...) resolve(loaded.name, #name);
  STREAMFUSE_CUDA_FUNCTIONS(STREAMFUSE_RESOLVE)
#undef STREAMFUSE_RESOLVE
  return loaded;
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load();
  return loaded;
}

std::string describe(Result result) {
  const char* text = nullptr;
  driver().cuGetErrorString(result, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown error", result);
}

void check(Result result, std::string_view doing) {
  if (result == success) return;
  fail(result == out_of_memory ? ErrorKind::memory : ErrorKind::device, "cuda: {} while {}", describe(result),
       doing);
}

}  // namespace streamfuse::cuda
