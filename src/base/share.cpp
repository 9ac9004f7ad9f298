#include "base/share.hpp"

namespace streamfuse::detail {

void retain(Owner* owner) noexcept {
  if (owner != nullptr) owner->references.fetch_add(1, std::memory_order_relaxed);
}

void release(Owner* owner) noexcept {
  if (owner->has_one_reference() || owner->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete owner;
  }
}

}  // namespace streamfuse::detail
