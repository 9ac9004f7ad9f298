// Runs IR on the host without compiling it, an instruction at a time over a block of lanes.
#pragma once

#include <span>

#include "ir/kernel.hpp"

namespace streamfuse::ir {

/// `size` lanes of each of `width` values.
class Columns {
 public:
  Columns() = default;
  Columns(std::size_t width, std::size_t size)
      : width_(width), size_(size), bits_(width * size, boost::container::default_init) {}
  /// One lane.
  explicit Columns(std::span<const Bits> values) : width_(values.size()), size_(1), bits_(values) {}

  std::size_t width() const { return width_; }
  std::size_t size() const { return size_; }
  Bits* operator[](std::size_t column) { return bits_.data() + (column * size_); }
  const Bits* operator[](std::size_t column) const { return bits_.data() + (column * size_); }

 private:
  std::size_t width_ = 0;
  std::size_t size_ = 0;
  List<Bits, 16> bits_;
};

/// Word `word` of element `index`.
Bits load_word(const void* elements, const Port& port, std::int64_t index, std::size_t word);

class Interpreter {
 public:
  /// `tables` are in host memory.
  Interpreter(const Kernel& kernel, std::span<void* const> tables) : kernel_(kernel), tables_(tables) {}

  /// One of the kernel's functions, on each lane of its arguments.
  Columns run(const Function& function, const Columns& arguments) const;

  /// a∘b by the kernel's fold, into `a`.
  void combine(std::span<Bits> a, std::span<const Bits> b) const;

  /// The fold of all the lanes, in order and pairwise.
  List<Bits> reduce(Columns operands) const;

 private:
  const Kernel& kernel_;
  std::span<void* const> tables_;
};

}  // namespace streamfuse::ir
