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
/// default. Device memory has no negative stride, and a CUDA pointer is aligned to its elements.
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
/// Whether a write to it could be seen through a view, or by other code.
bool shares_elements(const Array& array);

/// The CUcontext or cl_context that a device's memory belongs to; null for the CPU.
void* native_context(Device device);

/// The CUstream that a CUDA device's work goes to; null for other devices.
void* native_stream(Device device);

/// `target.assign(result)` under the rules of NumPy's `out` and in-place operators: the result may narrow,
/// but may not change its kind.
void assign_result(Array& target, const Array& result);

/// Copy one number out of an array or into it, in tens of nanoseconds, with an index for each axis. They do
/// nothing and return false unless the index is in range, the array is in host memory, and no work would have
/// to run first.
bool try_read(const Array& array, std::span<const std::int64_t> index, void* number, Device& device);
bool try_write(const Array& array, std::span<const std::int64_t> index, const void* number);

/// Runs a hand-written kernel in the dialect that CUDA and OpenCL share, which docs/arrays.md describes.
/// A C++ integer arrives as an i64. Any other argument is an array that is a whole buffer, which
/// arrives as a pointer and may be written. This pins nothing.
void launch(const std::string& source, const std::string& entry, std::int64_t groups, int group_size,
            const std::vector<Array>& arguments);

}  // namespace streamfuse
