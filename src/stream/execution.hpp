#pragma once

#include "place/placement.hpp"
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
  void reduce_into(std::span<Bits> accumulator) const;

  struct Stored {
    List<Shared<runtime::Data>, 2> columns;  ///< None if they went straight to the host's memory.
    std::int64_t count = 0;
    ir::Columns totals{};
  };
  /// Into new buffers that have `slack` spare elements.
  Stored store(std::int64_t slack = 0) const;
  /// For elements that are wanted in host memory. `output` is null, or has room for size().
  Stored store_for_host(void* output) const;
  Shared<runtime::Data> scatter(std::int64_t bins, std::size_t bytes) const;

 private:
  place::Task task_for(const runtime::Launch& launch, std::size_t result_bytes) const;
  Stored store_in(place::Attempt& attempt, std::int64_t slack, bool is_kept) const;
  std::int64_t output_capacity(place::Attempt& attempt) const;
  bool can_store_at(const void* output, const place::Attempt& attempt) const;

  const Job& job_;
  const ir::Kernel* kernel_;
  std::int64_t size_;
  std::int64_t parents_ = 0;
  List<place::Access, 4> operands_;
  List<Shared<runtime::Data>, 2> intermediates_;
};

/// For each pass, where it would run and why, and then the devices' names. Each is taken to have as many
/// elements as the first.
std::pair<std::vector<std::string>, std::string> explain_placement(const Job& job);

}  // namespace streamfuse::detail
