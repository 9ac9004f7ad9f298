// What a back end implements.
#pragma once

#include <cstdint>
#include <span>
#include <streamfuse/device.hpp>

#include "ir/interpreter.hpp"
#include "ir/kernel.hpp"
#include "runtime/keys.hpp"
#include "runtime/pool.hpp"

namespace streamfuse::runtime {

/// Buffers are given by their handles.
struct Launch {
  const ir::Kernel& kernel;
  std::int64_t size = 0;     ///< Elements of the source; never 0.
  std::int64_t parents = 0;  ///< For an expansion, the length of the inputs.
  std::span<void* const> inputs{};
  std::span<void* const> tables{};
  std::span<void* const> outputs{};
  std::int64_t row_size = 1;  ///< For rows, the steps that each one's loops take in all.
  std::int64_t bins = 0;      ///< For a scatter, those of the table, which is the first output.
};

/// A matrix in a buffer, in elements. Its rows are `leading` apart, or its columns if it is transposed.
struct Matrix {
  void* buffer = nullptr;
  std::int64_t offset = 0;
  std::int64_t leading = 0;
  bool is_transposed = false;
  std::int64_t batch_stride = 0;
};

/// c = a b, for each of a batch. All the sizes are from 1 to INT32_MAX, and `c` is contiguous.
struct MatrixProduct {
  Type type;
  std::int64_t batch, rows, columns, depth;
  Matrix a, b, c;
};

struct Outcome {
  /// Elements written to the outputs.
  std::int64_t count = 0;
  /// For a reduce, and for a scan that filters: totals of consecutive parts of the source, in
  /// order. They are few, and the host folds them sooner than a device could start to.
  ir::Columns totals{};
};

/// Operations on one device take effect in the order of the calls, from any thread. Devices are
/// never destroyed, since drivers must not be called once the process has begun to exit.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  /// Whether a handle is a host pointer, and any host pointer a handle.
  virtual bool is_host() const { return false; }
  /// Those of a team. Other devices have none.
  virtual std::span<Device* const> members() const { return {}; }
  /// How long its first use took, or 0 before that.
  virtual double start_seconds() const { return 0; }

  /// What the handle of a foreign buffer must be a multiple of. If that is over 1, handles are addresses.
  virtual std::size_t handle_alignment() const { return 1; }
  /// The driver's context that its buffers belong to.
  virtual void* native_context() { return nullptr; }
  virtual void* native_stream() { return nullptr; }

  virtual Buffer allocate(std::size_t bytes) = 0;

  /// Both have finished with the host memory when they return.
  virtual void upload(void* to, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, void* from, std::size_t bytes) = 0;
  virtual void copy(void* to, void* from, std::size_t bytes) = 0;

  /// Copies that overlap the device's kernels, and a copy the other way, instead of waiting their turn. No
  /// unfinished work may touch the buffer, so `wait()` comes between its allocation or a kernel and these.
  /// They have finished altogether when they return.
  virtual void upload_aside(void* to, const void* host, std::size_t bytes) { upload(to, host, bytes); }
  virtual void download_aside(void* host, void* from, std::size_t bytes) { download(host, from, bytes); }

  /// Throws if a check in the kernel fails. It waits only if there is something to report.
  virtual Outcome run(const Launch& launch) = 0;
  virtual void wait() = 0;

  /// By the vendor's library. False if there is none, or it cannot take this product.
  virtual bool multiply(const MatrixProduct& product) = 0;
  /// The address of a Fortran routine, such as "dgetrf_". Only the host has any. Throws if it is missing.
  virtual void* lapack_routine(const std::string& /*symbol*/) { return nullptr; }
  virtual void sort(const KeySort& sort) = 0;
  /// False if it cannot. The host always can.
  virtual bool merge(const KeyMerge& /*merge*/) { return false; }
  /// False if it has no better way than a generated kernel.
  virtual bool search(const KeySearch& /*search*/) { return false; }
  /// Whether a kernel may scatter operands of this type.
  virtual bool can_scatter(ir::Scatter scatter, Type operand) const = 0;

  /// Runs a hand-written kernel in the shared GPU dialect. A buffer's argument is its handle.
  virtual void run_source(const std::string& source, const std::string& entry, std::int64_t groups,
                          int group_size, std::span<const Bits> arguments) = 0;
};

}  // namespace streamfuse::runtime
