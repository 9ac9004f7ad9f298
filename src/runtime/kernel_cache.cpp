#include "runtime/kernel_cache.hpp"

#include <algorithm>
#include <optional>

#include "base/fork.hpp"
#include "runtime/counters.hpp"

namespace streamfuse::runtime {

namespace {

using Baked = std::vector<std::pair<std::uint32_t, Bits>>;

constexpr std::size_t most_entries = 2048;
constexpr std::size_t most_variants = 8;

/// Which constants to bake, given those that were baked last time.
Baked choose_baked(const ir::Kernel& kernel, const std::optional<Baked>& before) {
  const auto& values = kernel.captures.constants;
  std::map<std::uint32_t, Type> types;
  for (const ir::Function* function : kernel.functions()) {
    for (const ir::Instruction& instruction : function->code) {
      if (instruction.op == ir::Op::constant) types[instruction.slot()] = instruction.type;
    }
  }
  Baked baked;
  if (!before) {
    for (const auto& [slot, type] : types) baked.emplace_back(slot, values[slot]);
    return baked;
  }
  const auto changed = [&](const auto& constant) { return values[constant.first] != constant.second; };
  const auto is_real = [&](const auto& constant) { return is_float(types[constant.first]); };
  const bool floats_vary =
      std::ranges::any_of(*before, [&](auto each) { return is_real(each) && changed(each); });
  baked = *before;
  std::erase_if(baked, [&](const auto& each) { return changed(each) || (floats_vary && is_real(each)); });
  return baked;
}

ir::Kernel bake(ir::Kernel kernel, const Baked& baked) {
  for (ir::Function* function : kernel.functions()) {
    for (ir::Instruction& instruction : function->code) {
      if (instruction.op != ir::Op::constant) continue;
      const auto found = std::ranges::lower_bound(baked, instruction.slot(), {}, &Baked::value_type::first);
      if (found != baked.end() && found->first == instruction.slot()) {
        instruction = ir::Instruction::literal(instruction.type, found->second);
      } else {
        instruction.op = ir::Op::argument;
      }
    }
  }
  // Compiled code must not keep the first call's tables alive.
  for (ir::Table& table : kernel.captures.tables) table.data = nullptr;
  return kernel;
}

}  // namespace

std::shared_ptr<const Program> KernelCache::find(const ir::Kernel& kernel) {
  const Hash hash = kernel.hash();
  std::optional<Baked> before;
  {
    const Lock lock(mutex_);
    if (const auto entry = entries_.find(hash); entry != entries_.end()) {
      entry->second.last_use = ++clock_;
      const auto holds = [&](const auto& each) {
        return kernel.captures.constants[each.first] == each.second;
      };
      for (const Variant& variant : entry->second.variants) {
        if (std::ranges::all_of(variant.baked, holds)) return variant.program;
      }
      before = entry->second.variants.back().baked;
    }
  }
  Baked baked = choose_baked(kernel, before);
  auto program = compiler_(bake(kernel, baked));
  ++tally.compiles;
  insert(hash, {std::move(baked), program});
  return program;
}

void KernelCache::insert(const Hash& hash, Variant variant) {
  const Lock lock(mutex_);
  Entry& entry = entries_[hash];
  entry.last_use = ++clock_;
  if (entry.variants.size() == most_variants) entry.variants.erase(entry.variants.begin());
  entry.variants.push_back(std::move(variant));
  if (entries_.size() > most_entries) {
    entries_.erase(
        std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.last_use; }));
  }
}

}  // namespace streamfuse::runtime
