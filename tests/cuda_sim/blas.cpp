// cuBLAS's batched products, column-major, as its manual defines them.
#include <complex>

#include "sim.hpp"

namespace sim {
namespace {

constexpr int invalid_value = 7;

struct Handle {
  CUctx_st* context = current_context();
  CUstream_st* stream = nullptr;
};

template <class T>
struct Operand {
  T& operator()(int batch, int row, int column) const {
    return elements[(batch * stride) + (is_transposed ? (row * leading) + column : (column * leading) + row)];
  }

  T* elements;
  int leading;
  long long stride;
  bool is_transposed;
};

template <class T>
int multiply(const Handle& handle, int rows, int columns, int depth, T alpha, Operand<T> a, Operand<T> b,
             T beta, Operand<T> c, int count) {
  if (handle.context != current_context()) violation("a cuBLAS handle was used on another device");
  if (a.leading < (a.is_transposed ? depth : rows) || b.leading < (b.is_transposed ? columns : depth) ||
      c.leading < rows) {
    return invalid_value;
  }
  const auto address = [](const Operand<T>& operand) {
    return reinterpret_cast<unsigned long long>(operand.elements);
  };
  return enqueue(handle.stream, {address(a), address(b), address(c)}, [=] {
    for (int cell = 0; cell < count * rows * columns; ++cell) {
      const int batch = cell / (rows * columns);
      T sum{};
      for (int term = 0; term < depth; ++term) {
        sum += a(batch, cell % rows, term) * b(batch, term, cell / rows % columns);
      }
      T& result = c(batch, cell % rows, cell / rows % columns);
      result = (alpha * sum) + (beta == T{} ? T{} : beta * result);
    }
  });
}

}  // namespace

extern "C" {

int cublasCreate_v2(Handle** handle) {
  *handle = new Handle;
  return (*handle)->context != nullptr ? 0 : 1;
}

int cublasSetStream_v2(Handle* handle, CUstream_st* stream) {
  handle->stream = stream;
  return 0;
}

#define SIM_GEMM(letter, T)                                                                                \
  int cublas##letter##gemmStridedBatched(Handle* handle, int a_op, int b_op, int m, int n, int k,          \
                                         const T* alpha, T* a, int lda, long long a_stride, T* b, int ldb, \
                                         long long b_stride, const T* beta, T* c, int ldc,                 \
                                         long long c_stride, int count) {                                  \
    return multiply<T>(*handle, m, n, k, *alpha, {a, lda, a_stride, a_op == 1},                            \
                       {b, ldb, b_stride, b_op == 1}, *beta, {c, ldc, c_stride, false}, count);            \
  }
SIM_GEMM(S, float)
SIM_GEMM(D, double)
SIM_GEMM(C, std::complex<float>)
SIM_GEMM(Z, std::complex<double>)

}  // extern "C"

}  // namespace sim
