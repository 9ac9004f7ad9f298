// Fusion: a stream's stages become as few kernels as the kernel form allows. It touches no device.
#pragma once

#include <optional>
#include <span>
#include <streamfuse/detail/pipeline.hpp>

#include "ir/builder.hpp"
#include "ir/kernel.hpp"
#include "plan/stage.hpp"

namespace streamfuse::plan {

/// The first pass reads the stream's sources, and each later one the outputs of the one before.
struct Pass {
  ir::Kernel kernel;
  List<const Stage*> stages;
};

using Plan = List<Pass, 2>;

/// Give it the stages in order, then call one of the endings.
class Fuser {
 public:
  /// Elements in memory, or a function of the index.
  struct Source {
    const DType* dtype = nullptr;
    const ir::Closure* generator = nullptr;
  };

  Fuser(Plan& plan, std::span<const Source> sources);

  void add(const Stage& stage);

  void collect(const DType& dtype);

  /// The fold's last member is a flag if it has more members than the operator.
  void reduce(const ir::Closure& combine);

  /// The fold has a member for each result. If they need an element, a last one says if there was any.
  void summarize(std::span<const detail::Statistic> statistics);
  /// For bools. The fold is the position of the first that is true, or the highest int64.
  void find();
  /// For a bin and perhaps an operand, with no filter before.
  void scatter(ir::Scatter scatter);

 private:
  ir::Kernel& kernel() { return plan_.back().kernel; }
  ir::Builder builder() { return ir::Builder(after_scan_ ? kernel().finish : kernel().body); }

  void begin_pass(ir::Source source, std::span<const DType* const> inputs);
  void end_pass(std::span<const DType* const> outputs);
  void leave_scan();
  void start_afresh();
  void note_math_mode(const ir::Closure& closure);
  ir::Ids call(const ir::Closure& closure, std::span<const ir::Id> arguments);
  void keep_if(ir::Id condition);
  ir::Ids to_operand(ir::Ids values);
  ir::Ids accumulate(const ir::Closure& combine);
  void begin_finish(const ir::Ids& operand, const ir::Ids& carried);
  void add_expand(const Stage& stage);
  void add_scan(const Stage& stage);
  DType dtype_of(std::span<const ir::Id> values);

  Plan& plan_;
  ir::Ids values_;  ///< The current element's leaves.
  std::optional<ir::Id> keep_;
  bool after_scan_ = false;
  bool has_traced_code_ = false;
};

/// Whether any of them has no value for an empty stream.
bool needs_an_element(std::span<const detail::Statistic> statistics);

/// A kernel that only counts what `kernel` would keep.
ir::Kernel counting_kernel(const ir::Kernel& kernel);

}  // namespace streamfuse::plan
