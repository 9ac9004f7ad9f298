#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace streamfuse::cpu {

enum class IsaKind : std::uint8_t { sse2, avx2, avx512, neon };

/// The vector instructions that kernels are compiled for.
struct Isa {
  IsaKind kind;
  std::string_view name;
  int lanes;  ///< Of 32 bits, in one register.
  std::string_view sleef_suffix;
  std::string llvm_cpu{};
  std::string llvm_features{};
};

/// The best that this machine has, or the older one that STREAMFUSE_CPU_ISA names.
const Isa& host_isa();

}  // namespace streamfuse::cpu
