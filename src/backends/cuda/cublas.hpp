#pragma once

#include "backends/cuda/context.hpp"
#include "runtime/device.hpp"

namespace streamfuse::cuda {

/// One device's cuBLAS handle, made at its first product.
class Cublas {
 public:
  bool multiply(const Context::Scope& scope, const runtime::MatrixProduct& product);

 private:
  std::mutex mutex_;
  void* handle_ = nullptr;
};

}  // namespace streamfuse::cuda
