// LLVM text in, machine code out.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "backends/cpu/frame.hpp"

namespace streamfuse::cpu {

inline constexpr std::array entry_names = {"body", "finish"};

/// In the order of entry_names. The code is unloaded with the last reference.
using LoadedCode = std::shared_ptr<const std::array<Entry, entry_names.size()>>;

/// Compiles a module that defines every one of entry_names, or finds it in the disk cache.
LoadedCode load(const std::string& module);

}  // namespace streamfuse::cpu
