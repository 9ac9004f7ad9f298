#pragma once

#include <optional>
#include <string>

#include "place/machine.hpp"

namespace streamfuse::place {

/// Says where the launches of one computation would run, and why. It runs none of them.
class Explainer {
 public:
  /// Indented lines.
  std::string explain(const Task& task);

  /// An operand that the last task would have made.
  Access last_result(std::size_t bytes, Access::Role role) const;
  runtime::Device* last_memory() const { return memory_; }

  /// Those that have been chosen. With none, where the arrays of `named` are made.
  std::string device_names(Device named) const;

 private:
  std::string explain_choice(const Task& task, const Work& work);
  void note(runtime::Device& device, bool in_parts);

  std::optional<Machine> machine_;
  std::vector<std::string> names_;
  runtime::Device* memory_ = nullptr;
};

}  // namespace streamfuse::place
