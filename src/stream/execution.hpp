#pragma once

#include "stream/job.hpp"

namespace streamfuse::detail {

/// Runs a job. Making one runs every pass but the last; one of the members then runs that.
class Execution {
 public:
  explicit Execution(const Job& job);

  const ir::Kernel& kernel() const { return *kernel_; }

  /// Elements that the last pass visits, which is also the most that it can write.
  std::int64_t size() const { return size_; }

  /// Folds the stream into `accumulator`.
  void reduce_into(std::span<Bits> accumulator);

  struct Stored {
    List<runtime::Buffer, 2> buffers;
    std::int64_t count = 0;
    std::int64_t capacity = 0;
    ir::Columns totals;
  };

  /// Into new buffers that have `slack` spare elements.
  Stored store(std::int64_t slack = 0);

  /// Whether the last pass may write straight to this host memory: nothing can go wrong half way,
  /// and no input is overwritten before it is read.
  bool can_store_at(const void* output) const;
  std::int64_t store_at(void* output);
  void scatter_into(void* table, std::int64_t bins);

 private:
  void bind(const ir::Kernel& kernel);
  runtime::Outcome run(const ir::Kernel& kernel, std::span<void* const> outputs, std::int64_t bins = 0);
  std::int64_t output_capacity();

  runtime::Device& device_;
  const ir::Kernel* kernel_ = nullptr;
  std::int64_t size_;
  std::int64_t parents_ = 0;
  List<void*, 4> inputs_;
  List<void*, 4> tables_;
  List<runtime::Buffer, 2> temporaries_;
};

}  // namespace streamfuse::detail
