#pragma once

#include "runtime/device.hpp"

namespace streamfuse::cpu {

/// Runs a small launch as one block of the interpreter, so that it compiles nothing.
runtime::Outcome interpret(const runtime::Launch& launch);

}  // namespace streamfuse::cpu
