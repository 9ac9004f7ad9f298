// One thread of a launch in parts.
#pragma once

#include <exception>

#include "place/windows.hpp"
#include "plan/part_kernel.hpp"
#include "runtime/relay.hpp"

namespace streamfuse::place {

/// It takes its share's part of every so many rounds.
struct Lane {
  /// For parts of up to `length` elements.
  void allocate(const runtime::Launch& launch, std::int64_t length,
                std::span<const std::size_t> window_sizes);

  runtime::Device* device;
  std::size_t share;
  std::int64_t first_round;
  std::int64_t round_step;
  List<void*, 4> whole_tables;
  /// The host's lane has only those that it cannot do without.
  std::vector<runtime::Buffer> inputs{};
  std::vector<runtime::Buffer> windows{};
  std::vector<runtime::Buffer> outputs{};
};

std::size_t bins_bytes(const runtime::Launch& launch);

/// What the lanes of one launch have in common.
struct Progress {
  Progress(const runtime::Launch& launch, std::int64_t parts);

  /// Of the exception at hand. The earliest part's is kept, and later parts stop.
  void note_failure(std::int64_t part);

  runtime::Relay folds;
  runtime::Relay counts;
  ir::Columns totals;
  std::mutex mutex;
  std::atomic<std::int64_t> failed_part = size_limit;
  std::exception_ptr failure;
};

/// Runs one lane's parts. The launch's tables are those that the host needs for the fold.
class Runner {
 public:
  Runner(const runtime::Launch& launch, const Windows& windows, const Lane& lane, Progress& progress);

  void run(std::int64_t part, std::int64_t first, std::int64_t count);

 private:
  /// Where the device can read these bytes.
  void* send(void* host, std::size_t bytes, std::span<const runtime::Buffer> buffers, std::size_t index);
  void load(std::int64_t first);
  runtime::Outcome launch(const ir::Kernel& kernel, std::span<void* const> outputs);
  List<Bits> total_of(const ir::Kernel& kernel);
  void* output_at(std::size_t index, std::int64_t position) const;
  void store(std::int64_t part, std::int64_t first);
  void scatter();

  const runtime::Launch& launch_;
  const ir::Kernel& whole_;
  const Windows& windows_;
  const Lane& lane_;
  runtime::Device& device_;
  Progress& progress_;
  plan::PartKernel kernel_;

  std::int64_t count_ = 0;
  std::int64_t parents_ = 0;
  List<void*, 4> inputs_;
  List<void*, 4> tables_;
  List<Windows::Window, 4> open_;
  std::vector<std::int64_t> starts_;
};

}  // namespace streamfuse::place
