#pragma once

#include "base/hash.hpp"
#include "plan/request.hpp"

namespace streamfuse::plan {

/// All that the planner reads of a request and of the graph behind it. Two requests with one hash get the
/// same step, apart from its values and their constants.
class Signature {
 public:
  explicit Signature(const Request& request);

  Hash hash() const;
  /// In the order that they were met, which is each one's `place`.
  std::span<Value* const> values() const { return values_; }

 private:
  void put(Bits word) { words_.push_back(word); }
  void put_all(const auto& items);
  void put_window(const Window& window, const Value& of);
  void put_dtype(const DType& dtype);
  void put_function(const Shared<const ir::Closure>& function);
  std::uint32_t visit(const Value& value);

  const runtime::Device& place_;
  List<Bits, 256> words_;
  List<Value*, 32> values_;
  /// For each value, how many of its readers' operands are among these values.
  List<std::size_t, 32> readers_met_;
};

}  // namespace streamfuse::plan
