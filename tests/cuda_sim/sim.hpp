// A stand-in for the CUDA driver and NVRTC, which the unchanged back end loads in their place. It
// really runs the kernels, on the host, and is as strict as a driver is allowed to be.
#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

struct CUctx_st;
struct CUstream_st;

namespace sim {

/// For what would be undefined on a GPU, where no error code is promised.
template <class... Args>
[[noreturn]] void violation(fmt::format_string<Args...> message, Args&&... args) {
  fmt::print(stderr, "cuda-sim: {}\n", fmt::format(message, std::forward<Args>(args)...));
  std::abort();
}

/// The number in an environment variable.
inline std::size_t setting(const char* name, std::size_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

/// Puts work on a stream of the current context, with access to the allocations that these point into.
int enqueue(CUstream_st* stream, const std::vector<unsigned long long>& buffers,
            const std::function<void()>& work);

/// Faults that tests can ask for. Each happens once.
void fail_next_compile();
void fail_next_allocation();
/// The launch succeeds, and the context is ruined when the kernel's turn comes.
void fail_next_kernel(int error);

/// Of the calling thread's stack of contexts.
std::size_t context_depth();
/// Null if it is empty.
CUctx_st* current_context();

}  // namespace sim
