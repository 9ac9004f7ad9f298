#include "backends/opencl/clblast.hpp"

#include "base/settings.hpp"

namespace streamfuse::opencl {
namespace {

constexpr int row_major = 101;
constexpr int as_it_is = 111;
constexpr int transposed = 112;

using Size = std::size_t;

template <class Factor>
using Gemm = int(int, int, int, Size, Size, Size, Factor, void*, Size, Size, Size, void*, Size, Size, Size,
                 Factor, void*, Size, Size, Size, Size, cl_command_queue*, cl_event*);

struct Clblast {
  SharedLibrary library;
  Gemm<float>* sgemm = library.find<Gemm<float>>("CLBlastSgemmStridedBatched");
  Gemm<double>* dgemm = library.find<Gemm<double>>("CLBlastDgemmStridedBatched");
  Gemm<cl_float2>* cgemm = library.find<Gemm<cl_float2>>("CLBlastCgemmStridedBatched");
  Gemm<cl_double2>* zgemm = library.find<Gemm<cl_double2>>("CLBlastZgemmStridedBatched");
};

}  // namespace

bool multiply_by_clblast(cl_command_queue queue, const runtime::MatrixProduct& product) {
  static const auto* const library =
      open_optional<Clblast>(settings().blas.empty() ? "libclblast.so.1" : settings().blas);
  // Its kernels index in 32 bits.
  const std::int64_t largest = std::max({product.rows * product.columns * product.batch,
                                         product.a.offset + (product.batch * product.a.batch_stride) +
                                             (product.a.leading * std::max(product.rows, product.depth)),
                                         product.b.offset + (product.batch * product.b.batch_stride) +
                                             (product.b.leading * std::max(product.columns, product.depth))});
  if (library == nullptr || largest > INT32_MAX) return false;

  // It multiplies what is in `c` by zero, which would keep a NaN.
  const cl_uint zero = 0;
  check(api().clEnqueueFillBuffer(queue, static_cast<cl_mem>(product.c.buffer), &zero, sizeof(zero), 0,
                                  product.batch * product.c.batch_stride * size_of(product.type), 0, nullptr,
                                  nullptr),
        "clearing a buffer");
  const auto call = [&]<class Factor>(Gemm<Factor>* gemm, Factor one) {
    const auto& [type, batch, rows, columns, depth, a, b, c] = product;
    return 0 == gemm(row_major, a.is_transposed ? transposed : as_it_is,
                     b.is_transposed ? transposed : as_it_is, rows, columns, depth, one, a.buffer, a.offset,
                     a.leading, a.batch_stride, b.buffer, b.offset, b.leading, b.batch_stride, Factor{},
                     c.buffer, c.offset, c.leading, c.batch_stride, batch, &queue, nullptr);
  };
  switch (product.type) {
    case Type::float32: return call(library->sgemm, 1.0F);
    case Type::float64: return call(library->dgemm, 1.0);
    case Type::complex64: return call(library->cgemm, cl_float2{{1, 0}});
    default: return call(library->zgemm, cl_double2{{1, 0}});
  }
}

}  // namespace streamfuse::opencl
