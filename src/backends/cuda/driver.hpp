// The CUDA driver, opened at run time. The prototypes are our own, so that building needs no toolkit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

namespace streamfuse::cuda {

using Result = int;
using Address = unsigned long long;

/// Every function is asked for at this version, which fixes its signature.
inline constexpr int api_version = 12000;

inline constexpr Result success = 0;
inline constexpr Result out_of_memory = 2;

inline constexpr unsigned non_blocking_stream = 1;

// X(name, the version of that signature, parameters). A test checks these against the toolkit's.
#define STREAMFUSE_CUDA_FUNCTIONS(X)                                                                        \
  X(cuCtxPopCurrent, 4000, CUctx_st**)                                                                      \
  X(cuCtxPushCurrent, 4000, CUctx_st*)                                                                      \
  X(cuDeviceGet, 2000, int*, int)                                                                           \
  X(cuDeviceGetAttribute, 2000, int*, int, int)                                                             \
  X(cuDeviceGetCount, 2000, int*)                                                                           \
  X(cuDeviceGetName, 2000, char*, int, int)                                                                 \
  X(cuDevicePrimaryCtxRetain, 7000, CUctx_st**, int)                                                        \
  X(cuDeviceTotalMem, 3020, std::size_t*, int)                                                              \
  X(cuEventCreate, 2000, CUevent_st**, unsigned)                                                            \
  X(cuEventRecord, 2000, CUevent_st*, CUstream_st*)                                                         \
  X(cuEventSynchronize, 2000, CUevent_st*)                                                                  \
  X(cuGetErrorString, 6000, int, const char**)                                                              \
  X(cuLaunchKernel, 4000, CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    CUstream_st*, void**, void**)                                                                           \
  X(cuMemAlloc, 3020, Address*, std::size_t)                                                                \
  X(cuMemFree, 3020, Address)                                                                               \
  X(cuMemHostAlloc, 2020, void**, std::size_t, unsigned)                                                    \
  X(cuMemcpyDtoDAsync, 3020, Address, Address, std::size_t, CUstream_st*)                                   \
  X(cuMemcpyDtoHAsync, 3020, void*, Address, std::size_t, CUstream_st*)                                     \
  X(cuMemcpyHtoDAsync, 3020, Address, const void*, std::size_t, CUstream_st*)                               \
  X(cuMemsetD8Async, 3020, Address, unsigned char, std::size_t, CUstream_st*)                               \
  X(cuModuleGetFunction, 2000, CUfunc_st**, CUmod_st*, const char*)                                         \
  X(cuModuleLoadData, 2000, CUmod_st**, const void*)                                                        \
  X(cuModuleUnload, 2000, CUmod_st*)                                                                        \
  X(cuStreamCreate, 2000, CUstream_st**, unsigned)                                                          \
  X(cuStreamSynchronize, 2000, CUstream_st*)

/// A call is `driver().cuMemAlloc(...)`.
struct Driver {
  int version = 0;  ///< 1000 * major + 10 * minor
#define STREAMFUSE_DECLARE(name, since, ...) Result (*name)(__VA_ARGS__) = nullptr;
  STREAMFUSE_CUDA_FUNCTIONS(STREAMFUSE_DECLARE)
#undef STREAMFUSE_DECLARE
};

/// Loads and initialises it. Throws, with the reason, if there is no usable driver.
const Driver& driver();

std::string describe(Result result);

/// Throws unless the result is success.
void check(Result result, std::string_view doing);

}  // namespace streamfuse::cuda
