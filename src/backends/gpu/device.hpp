// What CUDA and OpenCL devices share: everything but the driver calls.
#pragma once

#include <memory>
#include <span>

#include "backends/gpu/emit_kernel.hpp"
#include "backends/gpu/library_sort.hpp"
#include "base/fork.hpp"
#include "runtime/kernel_cache.hpp"

namespace streamfuse::gpu {

/// A Source that a driver has built.
class Module {
 public:
  virtual ~Module() = default;

  /// Registers can make this less than the device's limit.
  virtual int largest_group() const = 0;

  /// `entry` is a position in Source::entries. A buffer's argument is its handle.
  virtual void launch(std::size_t entry, std::int64_t groups, int group_size,
                      std::span<const Bits> arguments) const = 0;
};

class Device : public runtime::Device {
 public:
  const DeviceInfo& info() const final { return info_; }
  const Target& target() const { return target_; }
  double start_seconds() const final { return start_seconds_; }

  runtime::Buffer allocate(std::size_t bytes) final;
  void upload(void* to, const void* host, std::size_t bytes) final;
  void download(void* host, void* from, std::size_t bytes) final;
  void upload_aside(void* to, const void* host, std::size_t bytes) final;
  void download_aside(void* host, void* from, std::size_t bytes) final;
  void copy(void* to, void* from, std::size_t bytes) final;
  runtime::Outcome run(const runtime::Launch& launch) final;
  void wait() final;
  bool multiply(const runtime::MatrixProduct& product) final;
  void sort(const runtime::KeySort& sort) final;
  /// Only by 32-bit integer atomics, which every device has and which do not depend on their order.
  bool can_scatter(ir::Scatter scatter, Type operand) const final;
  void run_source(const std::string& source, const std::string& entry, std::int64_t groups, int group_size,
                  std::span<const Bits> arguments) final;

  virtual std::unique_ptr<Module> build(const Source& source, bool fast_math) = 0;
  virtual void zero(void* buffer, std::size_t bytes) = 0;
  /// Text in the shared dialect, which is built once and kept.
  const Module& hand_written(const std::string& text, const std::vector<std::string>& entries,
                             int group_size);

  virtual bool has_sort_library() const { return false; }
  /// Returns which buffer of each pair will have the result.
  virtual int sort_by_library(const LibrarySort& /*sort*/) { return 0; }

  /// A driver's threads and state do not survive fork(), so a child must not call it at all.
  bool was_forked() const { return fork_depth() != owner_; }

 protected:
  /// It applies STREAMFUSE_MEMORY_LIMIT to `info`, and adds the target's features.
  Device(DeviceInfo info, const Target& target);

  /// Null if there is no room.
  virtual void* acquire(std::size_t bytes) = 0;
  virtual void release(void* buffer) noexcept = 0;
  virtual void write(void* to, const void* host, std::size_t bytes) = 0;
  virtual void read(void* host, void* from, std::size_t bytes) = 0;
  virtual void write_aside(void* to, const void* host, std::size_t bytes) = 0;
  virtual void read_aside(void* host, void* from, std::size_t bytes) = 0;
  virtual void copy_within(void* to, void* from, std::size_t bytes) = 0;
  virtual void finish() = 0;
  virtual bool multiply_by_library(const runtime::MatrixProduct& product) = 0;

 private:
  void check_process() const;
  void* acquire_timing_start(std::size_t bytes);

  DeviceInfo info_;
  Target target_;
  int owner_ = fork_depth();
  std::atomic<double> start_seconds_ = 0;
  runtime::Pool pool_;
  runtime::KernelCache kernels_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Module>> hand_written_;
};

}  // namespace streamfuse::gpu
