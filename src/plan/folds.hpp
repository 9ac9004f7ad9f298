// Turning a user's operator into the fold that back ends expect.
#pragma once

#include <optional>
#include <span>

#include "ir/kernel.hpp"

namespace streamfuse::plan {

/// One member of an accumulator that is combined by a single commutative op.
struct Member {
  ir::Op op;
  Type type;
};

void set_fold(ir::Kernel& kernel, std::span<const Member> members);

/// An operator that only applies one commutative op to each member is recognised as such. Any other
/// gets a last member, a flag that is false in the identity alone. Returns whether it did.
bool set_fold(ir::Kernel& kernel, const ir::Closure& combine);

/// Addition of uint64 that sticks at size_limit, for operands up to that.
void set_size_fold(ir::Kernel& kernel);

}  // namespace streamfuse::plan
