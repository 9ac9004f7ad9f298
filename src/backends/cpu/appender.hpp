#pragma once

#include "backends/cpu/code.hpp"
#include "ir/kernel.hpp"

namespace streamfuse::cpu {

/// Code for a kernel's appends. Items gather on the stack, so that threads seldom meet at the queue's tail.
class Appender {
 public:
  /// Writes the code that goes before the rows.
  Appender(Code& code, const ir::Kernel& kernel);

  void append(const Value& item);
  /// Writes the code that goes after them.
  void flush();

 private:
  Pointer word(std::int64_t index) { return code_.offset(queue_, index * sizeof(std::uint32_t)); }
  Pointer item_at(const Value& position);

  Code& code_;
  bool is_alone_;
  Pointer queue_;  ///< Empty if it has none.
  Pointer gathered_;
  Value mask_;
  Variable count_;
};

}  // namespace streamfuse::cpu
