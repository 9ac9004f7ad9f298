#include "plan/step_cache.hpp"

#include <algorithm>
#include <unordered_map>

#include "plan/signature.hpp"
#include "runtime/data.hpp"

namespace streamfuse::plan {
namespace {

constexpr std::size_t most_entries = 512;

/// Between uses, the step's pointers to values dangle.
struct Entry {
  Shared<Step> step;
  List<std::uint32_t, 16> places;  ///< In the Signature, for each of those pointers.
};

struct LowHalf {
  std::size_t operator()(const Hash& hash) const noexcept { return hash.low; }
};

Fused* fused_in(Step& step) {
  if (Flat* flat = std::get_if<Flat>(&step)) return flat;
  return std::get_if<Rows>(&step);
}

void for_each_pointer(Step& step, const auto& visit) {
  if (auto* first = std::get_if<Prerequisite>(&step)) visit(first->value);
  if (auto* flat = std::get_if<Flat>(&step)) std::ranges::for_each(flat->inputs, visit);
  if (auto* rows = std::get_if<Rows>(&step)) std::ranges::for_each(rows->results, visit);
  Fused* fused = fused_in(step);
  if (fused == nullptr) return;
  std::ranges::for_each(fused->values, visit);
  std::ranges::for_each(fused->inexact, visit);
  for (auto& table : fused->tables) visit(table.second);
  for (auto& leaves : fused->leaves) visit(leaves.second);
  for (Fused::Call& call : fused->calls) visit(call.value);
}

void refresh_constants(const Fused& fused, ir::Captures& captures) {
  for (const auto& [slot, value] : fused.leaves) {
    std::ranges::copy(value->leaves, captures.constants.begin() + slot);
  }
  for (const Fused::Call& call : fused.calls) {
    std::ranges::copy(call.value->function->captures.constants,
                      captures.constants.begin() + call.first_constant);
  }
}

void reuse(const Entry& entry, const Signature& signature) {
  const std::uint32_t* place = entry.places.data();
  for_each_pointer(*entry.step, [&](auto*& value) { value = signature.values()[*place++]; });
  if (auto* flat = std::get_if<Flat>(entry.step.get())) {
    refresh_constants(*flat, flat->function ? flat->function->captures : flat->kernel.captures);
  } else if (auto* rows = std::get_if<Rows>(entry.step.get())) {
    refresh_constants(*rows, rows->kernel.captures);
  }
}

Entry entry_for(const Shared<Step>& step) {
  Entry entry{step, {}};
  for_each_pointer(*step, [&](const Value* value) { entry.places.push_back(value->place); });
  if (auto* flat = std::get_if<Flat>(step.get()); flat != nullptr && !flat->function) flat->kernel.seal();
  if (auto* rows = std::get_if<Rows>(step.get())) rows->kernel.seal();
  return entry;
}

}  // namespace

Shared<Step> find_step(const Request& request) {
  if (request.assumed != nullptr && !request.assumed->empty()) return share<Step>(plan_step(request));
  static auto& entries = *new std::unordered_map<Hash, Entry, LowHalf>;
  const Signature signature(request);
  const Hash hash = signature.hash();
  // A step that is running is left alone: an interrupt's check may compute something meanwhile.
  if (const auto found = entries.find(hash);
      found != entries.end() && found->second.step.owner()->has_one_reference()) {
    reuse(found->second, signature);
    return found->second.step;
  }
  Shared<Step> step = share<Step>(plan_step(request));
  // Another thread can let go of a value without the lock, and the planner may have seen that.
  if (Signature(request).hash() != hash) return step;
  if (entries.size() == most_entries) entries.clear();
  entries.insert_or_assign(hash, entry_for(step));
  return step;
}

}  // namespace streamfuse::plan
