#include "backends/cpu/openblas.hpp"

#include <complex>

#include "backends/cpu/isa.hpp"
#include "base/settings.hpp"
#include "base/shared_library.hpp"

namespace streamfuse::cpu {
namespace {

constexpr const char* openblas = "libopenblas.so.0";
/// The copy that scripts/wheel makes.
constexpr const char* bundled_openblas = "libopenblas_streamfuse.so";

constexpr int row_major = 101;
constexpr int as_it_is = 111;
constexpr int transposed = 112;

/// Complex factors are passed by address.
template <class Factor>
using Gemm = void(int, int, int, int, int, int, Factor, const void*, int, const void*, int, Factor, void*,
                  int);

struct Api {
  SharedLibrary library;
  Gemm<float>* sgemm = library.find<Gemm<float>>("cblas_sgemm");
  Gemm<double>* dgemm = library.find<Gemm<double>>("cblas_dgemm");
  Gemm<const void*>* cgemm = library.find<Gemm<const void*>>("cblas_cgemm");
  Gemm<const void*>* zgemm = library.find<Gemm<const void*>>("cblas_zgemm");
};

struct Lapack {
  SharedLibrary library;
  void* witness = library.find<void>("dgetrf_");  ///< A BLAS alone lacks it.
};

/// With no name, the wheel's OpenBLAS or else the system's.
template <class Functions>
const Functions* open(const std::string& name) {
  // OpenBLAS goes by the CPU's model, and gives one that is newer than itself its oldest kernels.
  const IsaKind kind = host_isa().kind;
  constexpr const char* variable = "OPENBLAS_CORETYPE";
  const bool chooses =
      (kind == IsaKind::avx512 || kind == IsaKind::avx2) && environment_variable(variable).empty();
  if (chooses) setenv(variable, kind == IsaKind::avx2 ? "Haswell" : "SkylakeX", 1);
  const auto* found = open_optional<Functions>(name.empty() ? beside_this_library(bundled_openblas) : name);
  if (found == nullptr && name.empty()) found = open_optional<Functions>(openblas);
  // SciPy's OpenBLAS, and those of child processes, make their own choice.
  if (chooses) unsetenv(variable);
  return found;
}

const Lapack* open_lapack() {
  const auto* chosen = open<Lapack>(settings().blas);
  return chosen != nullptr ? chosen : open<Lapack>("");
}

}  // namespace

bool multiply_by_openblas(const runtime::MatrixProduct& product) {
  static const Api* const api = open<Api>(settings().blas);
  if (api == nullptr) return false;
  const auto each = [&](auto* gemm, auto one, auto zero) {
    const auto& [type, batch, rows, columns, depth, a, b, c] = product;
    for (std::int64_t index = 0; index < batch; ++index) {
      const auto start = [&](const runtime::Matrix& matrix) {
        return static_cast<char*>(matrix.buffer) +
               ((matrix.offset + (index * matrix.batch_stride)) * size_of(product.type));
      };
      gemm(row_major, a.is_transposed ? transposed : as_it_is, b.is_transposed ? transposed : as_it_is, rows,
           columns, depth, one, start(a), a.leading, start(b), b.leading, zero, start(c), c.leading);
    }
  };
  static constexpr std::array<std::complex<float>, 2> singles{0, 1};
  static constexpr std::array<std::complex<double>, 2> doubles{0, 1};
  switch (product.type) {
    case Type::float32: each(api->sgemm, 1.0F, 0.0F); break;
    case Type::float64: each(api->dgemm, 1.0, 0.0); break;
    case Type::complex64: each(api->cgemm, &singles[1], singles.data()); break;
    default: each(api->zgemm, &doubles[1], doubles.data()); break;
  }
  return true;
}

void* find_lapack_routine(const std::string& symbol) {
  static const Lapack* const lapack = open_lapack();
  if (lapack == nullptr) {
    fail(
        ErrorKind::device,
        "linalg: factorisations need LAPACK, but {} is missing or was built without it; install OpenBLAS, or "
        "name a library in STREAMFUSE_BLAS",
        openblas);
  }
  return lapack->library.find<void>(symbol.c_str());
}

}  // namespace streamfuse::cpu
