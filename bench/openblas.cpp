// OpenBLAS called directly, with its output allocated beforehand.
#include <dlfcn.h>

#include <cmath>
#include <stdexcept>

#include "harness.hpp"

namespace {

void run(bench::Harness& harness) {
  // Its own choice for a CPU that is newer than it would be its oldest kernels.
#ifdef __x86_64__
  setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 0);
#endif
  using Gemm =
      void(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
  void* library = dlopen("libopenblas.so.0", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  auto* const gemm = reinterpret_cast<Gemm*>(dlsym(library, "cblas_sgemm"));

  constexpr int row_major = 101;
  constexpr int as_it_is = 111;
  const int side = static_cast<int>(std::sqrt(harness.size())) / 2;
  const std::vector<float> a = harness.reals(1);
  std::vector<float> c(side * side);
  harness.time(
      "matmul",
      [&] {
        gemm(row_major, as_it_is, as_it_is, side, side, side, 1, a.data(), side, a.data(), side, 0, c.data(),
             side);
      },
      [&] { return bench::total(c); });
}

}  // namespace

int main(int argc, char** argv) { return bench::run_contender("openblas", argc, argv, run); }
