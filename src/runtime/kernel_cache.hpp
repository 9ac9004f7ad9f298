#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

/// A compiled kernel.
class Program {
 public:
  virtual ~Program() = default;
  virtual Outcome run(const Launch& launch) const = 0;
};

/// One device's compiled kernels, found by the hash of their IR, so that a hit builds no text.
///
/// Constants are baked in at first. When a float constant turns out to vary, they all become
/// arguments; when an integer does, that one does, since others may be divisors or shifts.
class KernelCache {
 public:
  /// The kernel that it is given has a literal or an argument in place of each constant. Block
  /// shapes are to be chosen before it is simplified, or baking would change how sums round.
  using Compiler = std::function<std::shared_ptr<const Program>(const ir::Kernel&)>;

  explicit KernelCache(Compiler compiler) : compiler_(std::move(compiler)) {}

  std::shared_ptr<const Program> find(const ir::Kernel& kernel);

 private:
  struct Variant {
    std::vector<std::pair<std::uint32_t, Bits>> baked;  ///< By slot.
    std::shared_ptr<const Program> program;
  };
  struct Entry {
    std::vector<Variant> variants;  ///< Newest last.
    std::uint64_t last_use = 0;
  };

  void insert(const Hash& hash, Variant variant);

  Compiler compiler_;
  std::mutex mutex_;
  std::map<Hash, Entry> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace streamfuse::runtime
