// IR as statements of the shared GPU dialect.
#pragma once

#include <span>
#include <string>

#include "ir/kernel.hpp"

namespace streamfuse::gpu {

std::string type_name(Type type);
std::string literal(Type type, Bits bits);

/// An expression for the value's bits, as a u64.
std::string to_bits(Type type, const std::string& value);

/// The body of a C function that has a `launch` and a `result`. The parameters are read from the
/// expressions given, and the results assigned to them. A failed check returns `result` as it was.
std::string emit_statements(const ir::Kernel& kernel, const ir::Function& function,
                            std::span<const std::string> parameters, std::span<const std::string> results);

}  // namespace streamfuse::gpu
