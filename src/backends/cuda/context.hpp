#pragma once

#include <atomic>
#include <mutex>

#include "backends/cuda/driver.hpp"

namespace streamfuse::cuda {

/// A device's primary context, which PyTorch and CuPy share, and our kernels' stream in it. Both are
/// made on first use, so that listing devices starts none.
class Context {
 public:
  explicit Context(int device) : device_(device) {}

  /// Makes the context current on this thread, and then restores the caller's.
  class Scope {
   public:
    explicit Scope(Context& context);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    CUctx_st* handle() const { return context_.handle_; }
    CUstream_st* stream() const { return context_.stream_; }

    /// As cuda::check, and remembers an error that the context cannot recover from.
    void check(Result result, std::string_view doing) const;
    void synchronize() const { check(driver().cuStreamSynchronize(stream()), "waiting for the device"); }

   private:
    Context& context_;
  };

  /// For destructors: calls `free` once the stream is idle, and ignores errors, which come when the
  /// driver has already shut down.
  template <class Free>
  void release(const Free& free) noexcept {
    if (driver().cuCtxPushCurrent(handle_) != success) return;
    if (driver().cuStreamSynchronize(stream_) == success) free();
    pop();
  }

 private:
  void start();
  static void pop();

  int device_;
  std::mutex mutex_;
  std::atomic<bool> started_ = false;
  CUctx_st* handle_ = nullptr;
  CUstream_st* stream_ = nullptr;
  std::atomic<Result> fatal_error_ = success;
};

}  // namespace streamfuse::cuda
