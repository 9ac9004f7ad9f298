// Sharing memory with other code. A shared array is pinned: it stays where it is, and whatever reads
// or writes it does so at once. Call Device::wait() before other code touches it, and finish that
// code's work before using the array again.
#pragma once

#include <streamfuse/array.hpp>

namespace streamfuse {

/// Whoever lends memory to `wrap`.
struct Lender {
  /// Called once nothing needs the memory, on any thread, and also if `wrap` throws. It must not use
  /// streamfuse.
  void (*release)(void* context) = nullptr;
  void* context = nullptr;
  bool is_read_only = false;
};

/// An array over memory that the caller keeps alive: a host pointer, a CUDA pointer in the device's
/// primary context, or a cl_mem of native_context(). Strides count elements, and are row-major by
/// default. Device memory has no negative stride, and a CUDA pointer is aligned to 16 bytes.
Array wrap(void* memory, const DType& dtype, const Shape& shape, Device device = Device("cpu"),
           const Shape& strides = {}, Lender lender = {});

/// While it lives, this thread's operations on pinned arrays are recorded and fuse like any others, so other
/// code must leave that memory alone. `finish()` runs what is still pending, as the destructor does too,
/// but without a way to throw.
class [[nodiscard]] FuseScope {
 public:
  FuseScope();
  ~FuseScope();
  FuseScope(const FuseScope&) = delete;
  FuseScope& operator=(const FuseScope&) = delete;

  static void finish();
};

/// Where an array's elements are, for as long as the array lives.
struct RawMemory {
  void* handle;  ///< A pointer, or a cl_mem.
  std::int64_t offset_bytes;
  Shape stride_bytes;
};
RawMemory raw_memory(const Array& array);

bool is_read_only(const Array& array);

/// The CUcontext or cl_context that a device's memory belongs to; null for the CPU.
void* native_context(Device device);

/// Runs a hand-written kernel in the dialect that CUDA and OpenCL share, which docs/arrays.md describes.
/// A C++ integer arrives as an i64. Any other argument is an array that is a whole buffer, which
/// arrives as a pointer and may be written. This pins nothing.
void launch(const std::string& source, const std::string& entry, std::int64_t groups, int group_size,
            const std::vector<Array>& arguments);

}  // namespace streamfuse
