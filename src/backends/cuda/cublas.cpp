#include "backends/cuda/cublas.hpp"

#include "base/fork.hpp"
#include "base/settings.hpp"
#include "base/shared_library.hpp"

namespace streamfuse::cuda {
namespace {

constexpr int allocation_failed = 3;

using Gemm = int(void*, int, int, int, int, int, const void*, Address, int, long long, Address, int,
                 long long, const void*, Address, int, long long, int);

/// A new handle's math mode never uses TF32 for these.
struct Api {
  SharedLibrary library;
  int (*create)(void**) = library.find<int(void**)>("cublasCreate_v2");
  int (*set_stream)(void*, CUstream_st*) = library.find<int(void*, CUstream_st*)>("cublasSetStream_v2");
  Gemm* sgemm = library.find<Gemm>("cublasSgemmStridedBatched");
  Gemm* dgemm = library.find<Gemm>("cublasDgemmStridedBatched");
  Gemm* cgemm = library.find<Gemm>("cublasCgemmStridedBatched");
  Gemm* zgemm = library.find<Gemm>("cublasZgemmStridedBatched");
};

const Api* open_from_wheel(int major) {
  // NVIDIA's wheels for CUDA 13, and for 12.
  for (const std::string& wheel : {fmt::format("cu{}", major), std::string("cublas")}) {
    const auto find = [&](const char* name) {
      return in_site_packages(fmt::format("nvidia/{}/lib/{}.so.{}", wheel, name, major));
    };
    const auto cublas = find("libcublas");
    const auto sibling = find("libcublasLt");
    if (!cublas || !sibling) continue;
    // The two must be of one release, and the loader would prefer a toolkit's on LD_LIBRARY_PATH.
    dlopen(sibling->c_str(), RTLD_NOW | RTLD_LOCAL);
    return open_optional<Api>(*cublas);
  }
  return nullptr;
}

const Api* open() {
  if (!settings().blas.empty()) return open_optional<Api>(settings().blas);
  for (int major = driver().version / 1000; major >= 12; --major) {
    const std::string soname = fmt::format("libcublas.so.{}", major);
    const Api* found = open_optional<Api>(soname, RTLD_NOLOAD);
    if (found == nullptr) found = open_from_wheel(major);
    if (found == nullptr) found = open_optional<Api>(soname);
    if (found == nullptr) found = open_optional<Api>("/usr/local/cuda/lib64/" + soname);
    if (found != nullptr) return found;
  }
  return nullptr;
}

}  // namespace

bool Cublas::multiply(const Context::Scope& scope, const runtime::MatrixProduct& product) {
  static const Api* const api = open();
  const Lock lock(mutex_);
  if (api == nullptr || (handle_ == nullptr && api->create(&handle_) != 0)) return false;

  const Type type = product.type;
  const runtime::Matrix& a = product.a;
  const runtime::Matrix& b = product.b;
  const runtime::Matrix& c = product.c;

  const auto start = [&](const runtime::Matrix& matrix) {
    return std::bit_cast<Address>(matrix.buffer) + (matrix.offset * size_of(product.type));
  };
  // 1 and then 0, each either real or complex.
  alignas(16) static constexpr std::array<float, 4> singles{1};
  alignas(16) static constexpr std::array<double, 4> doubles{1};
  const auto call = [&](Gemm* gemm, const auto& factors) {
    // cuBLAS is column-major, so it computes the transpose of c, as that of b times that of a.
    return gemm(handle_, b.is_transposed, a.is_transposed, product.columns, product.rows, product.depth,
                factors.data(), start(b), b.leading, b.batch_stride, start(a), a.leading, a.batch_stride,
                &factors[2], start(c), c.leading, c.batch_stride, product.batch);
  };
  int status = api->set_stream(handle_, scope.stream());
  if (status == 0 && real_type(type) == Type::float32) {
    status = call(is_complex(type) ? api->cgemm : api->sgemm, singles);
  }
  if (status == 0 && real_type(type) == Type::float64) {
    status = call(is_complex(type) ? api->zgemm : api->dgemm, doubles);
  }
  if (status != 0) {
    fail(status == allocation_failed ? ErrorKind::memory : ErrorKind::device, "matmul: cuBLAS gave error {}",
         status);
  }
  return true;
}

}  // namespace streamfuse::cuda
