// The loop over a frame's elements, a vector at a time.
#pragma once

#include <functional>
#include <span>

#include "backends/cpu/code.hpp"
#include "ir/kernel.hpp"

namespace streamfuse::cpu {

/// The last, partial vector goes through the same code as the others, reading and writing a copy on
/// the stack. A masked second version would double the time to compile.
class Sweep {
 public:
  /// Writes the code that goes before the loop.
  Sweep(Code& code, int lanes, ir::Source source, std::span<const ir::Port> inputs,
        std::span<const ir::Port> outputs);

  struct Step {
    Value active;
    Value index;
    Values words;  ///< Of all the inputs.
  };

  Value is_unfinished() { return code_.binary("icmp slt", code_.get(position_), count_); }

  /// Loops over the next `most_steps` vectors, or all that are left.
  void run(const std::function<void(const Step&)>& body, int most_steps = 0);

  /// Inside `body`.
  void store(const Values& words);

  /// Writes the code that goes after the loop.
  void finish();

 private:
  struct Stream {
    ir::Port port;
    Pointer start;
    Pointer tail{};
  };

  Pointer address(const Stream& stream);
  void copy_tail(const Pointer& to, const Pointer& from, const ir::Port& port);
  Values read_in_order();
  Values read_parents(const Value& first_index);

  Code& code_;
  int lanes_;
  ir::Source source_;
  Value count_;
  Value whole_;  ///< The elements in whole vectors.
  Variable position_;
  Variable parent_;
  std::vector<Stream> inputs_;
  std::vector<Stream> outputs_;
};

}  // namespace streamfuse::cpu
