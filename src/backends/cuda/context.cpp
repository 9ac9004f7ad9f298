#include "backends/cuda/context.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/fork.hpp"

namespace streamfuse::cuda {

namespace {

/// After one of these, cuda.h says, the process must be restarted.
constexpr std::array fatal_errors = {214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};

}  // namespace

void Context::pop() {
  CUctx_st* popped = nullptr;
  driver().cuCtxPopCurrent(&popped);
}

void Context::start() {
  const Lock lock(mutex_);
  if (started_) return;
  if (handle_ == nullptr) check(driver().cuDevicePrimaryCtxRetain(&handle_, device_), "starting the device");
  check(driver().cuCtxPushCurrent(handle_), "starting the device");
  const Result result = driver().cuStreamCreate(&stream_, non_blocking_stream);
  pop();
  check(result, "creating a stream");
  started_ = true;
}

Context::Scope::Scope(Context& context) : context_(context) {
  if (!context.started_) context.start();
  if (const Result error = context.fatal_error_) {
    fail(ErrorKind::device, "cuda: the device cannot be used until the process restarts, after {}",
         describe(error));
  }
  check(driver().cuCtxPushCurrent(context.handle_), "entering the context");
}

Context::Scope::~Scope() { pop(); }

void Context::Scope::check(Result result, std::string_view doing) const {
  if (result == success) return;
  Result none = success;
  if (std::ranges::count(fatal_errors, result) > 0) {
    context_.fatal_error_.compare_exchange_strong(none, result);
  }
  cuda::check(result, doing);
}

}  // namespace streamfuse::cuda
