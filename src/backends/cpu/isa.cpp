#include "backends/cpu/isa.hpp"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include <vector>

#include "base/fail.hpp"
#include "base/settings.hpp"

namespace streamfuse::cpu {

namespace {

std::string take_message(char* message) {
  std::string text = message;
  LLVMDisposeMessage(message);
  return text;
}

/// Best first.
std::vector<Isa> supported() {
#ifdef __aarch64__
  return {{IsaKind::neon, "neon", 4, "advsimd", "generic"}};
#else
  std::vector<Isa> found;
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    found.push_back({IsaKind::avx512, "avx512", 16, "avx512f", "x86-64-v4"});
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    found.push_back({IsaKind::avx2, "avx2", 8, "avx2", "x86-64-v3"});
  }
  found.push_back({IsaKind::sse2, "sse2", 4, "sse2", "x86-64"});
  return found;
#endif
}

Isa choose() {
  std::vector<Isa> choices = supported();
  choices.front().llvm_cpu = take_message(LLVMGetHostCPUName());
  choices.front().llvm_features = take_message(LLVMGetHostCPUFeatures());
  const std::string& wanted = settings().cpu_isa;
  for (const Isa& isa : choices) {
    if (wanted.empty() || isa.name == wanted) return isa;
  }
  fail(ErrorKind::device, "STREAMFUSE_CPU_ISA is '{}', which this CPU does not have", wanted);
}

}  // namespace

const Isa& host_isa() {
  static const auto* const isa = new Isa(choose());
  return *isa;
}

}  // namespace streamfuse::cpu
