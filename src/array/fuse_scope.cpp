#include "array/fuse_scope.hpp"

#include <algorithm>

#include "array/evaluate.hpp"

namespace streamfuse {

using namespace detail;

namespace {

thread_local int depth = 0;
/// The pinned values that may have pending readers.
thread_local std::vector<Shared<Value>> deferred;

/// The last pending value of a chain that reads it, so that the whole chain fuses.
Value& last_reader(Value& value) {
  return value.readers.empty() ? value : last_reader(*value.readers.back().reader);
}

}  // namespace

bool detail::defer_reading(std::span<const View> operands) {
  for (const View& view : operands) {
    if (depth > 0 && view.value->is_pinned && std::ranges::count(deferred, view.value) == 0) {
      deferred.push_back(view.value);
    }
  }
  return depth > 0;
}

FuseScope::FuseScope() { ++depth; }

FuseScope::~FuseScope() {
  if (--depth > 0) return;
  try {
    const InterruptScope whole(nullptr);
    finish();
  } catch (const Error&) {
    deferred.clear();
  }
}

void FuseScope::finish() {
  const GraphLock lock;
  for (; !deferred.empty(); deferred.pop_back()) {
    Value& pinned = *deferred.back();
    while (!pinned.readers.empty()) evaluate(last_reader(pinned));
    pinned.device.wait();
  }
}

}  // namespace streamfuse
