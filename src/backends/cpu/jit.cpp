#include "backends/cpu/jit.hpp"

#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <sleef.h>

#include <map>

#include "backends/cpu/isa.hpp"
#include "base/fail.hpp"
#include "base/fork.hpp"
#include "base/hash.hpp"
#include "runtime/disk_cache.hpp"

namespace streamfuse::cpu {

namespace {

/// The emitter has already vectorised; the rest of LLVM's pipeline would only cost time.
constexpr const char* passes = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

template <auto dispose, class T>
auto own(T* object) {
  return std::unique_ptr<T, decltype([](T* each) { dispose(each); })>(object);
}

[[noreturn]] void fail_in_llvm(const char* message) {
  fail(ErrorKind::device, "cpu: LLVM could not build a kernel: {}", message);
}

void check(LLVMErrorRef error) {
  if (error != nullptr) fail_in_llvm(own<LLVMDisposeErrorMessage>(LLVMGetErrorMessage(error)).get());
}

void check(LLVMBool failed, char* const& message) {
  if (failed != 0) fail_in_llvm(own<LLVMDisposeMessage>(message).get());
}

class Jit {
 public:
  Jit() {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    check(LLVMOrcCreateLLJIT(&jit_, nullptr));
    const char* triple = LLVMOrcLLJITGetTripleString(jit_);
    LLVMTargetRef target = nullptr;
    char* message = nullptr;
    check(LLVMGetTargetFromTriple(triple, &target, &message), message);
    const Isa& isa = host_isa();
    machine_ = LLVMCreateTargetMachine(target, triple, isa.llvm_cpu.c_str(), isa.llvm_features.c_str(),
                                       LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    toolchain_ =
        fmt::format("{} {} {} {} {}\n", LLVM_VERSION_STRING, triple, isa.llvm_cpu, isa.llvm_features, passes);

    // By its path, since this library's own dependencies are not global when Python loads it.
    Dl_info sleef{};
    dladdr(reinterpret_cast<void*>(&Sleef_sin_u10), &sleef);
    LLVMOrcDefinitionGeneratorRef generator = nullptr;
    check(
        LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&generator, sleef.dli_fname, 0, nullptr, nullptr));
    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit_), generator);
  }

  /// Symbols are named by the module's hash, so a module that is in use is shared, not added again.
  struct Loaded {
    LLVMOrcResourceTrackerRef tracker = nullptr;
    std::array<Entry, entry_names.size()> entries{};
    int users = 0;
  };

  Loaded& acquire(const std::string& name, const std::string& text) {
    auto found = loaded_.find(name);
    if (found == loaded_.end()) {
      const auto build = [&] { return compile(name, text); };
      found = loaded_
                  .emplace(name,
                           link(name, runtime::DiskCache::instance().find_or_build(toolchain_ + text, build)))
                  .first;
    }
    ++found->second.users;
    return found->second;
  }

  void release(const std::string& name) {
    if (--loaded_[name].users > 0) return;
    unload(loaded_[name].tracker);
    loaded_.erase(name);
  }

 private:
  static void unload(LLVMOrcResourceTrackerRef tracker) {
    LLVMConsumeError(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
  }

  std::string compile(const std::string& name, const std::string& text) const {
    const auto context = own<LLVMContextDispose>(LLVMContextCreate());
    const std::string whole =
        fmt::format("target datalayout = \"{}\"\ntarget triple = \"{}\"\n{}",
                    LLVMOrcLLJITGetDataLayoutStr(jit_), LLVMOrcLLJITGetTripleString(jit_), text);
    LLVMModuleRef parsed = nullptr;
    char* message = nullptr;
    check(LLVMParseIRInContext(
              context.get(), LLVMCreateMemoryBufferWithMemoryRange(whole.c_str(), whole.size(), "kernel", 1),
              &parsed, &message),
          message);
    const auto module = own<LLVMDisposeModule>(parsed);
    for (const char* entry : entry_names) {
      const std::string symbol = entry + name;
      LLVMSetValueName2(LLVMGetNamedFunction(parsed, entry), symbol.data(), symbol.size());
    }
    check(LLVMRunPasses(parsed, passes, machine_,
                        own<LLVMDisposePassBuilderOptions>(LLVMCreatePassBuilderOptions()).get()));
    LLVMMemoryBufferRef emitted = nullptr;
    check(LLVMTargetMachineEmitToMemoryBuffer(machine_, parsed, LLVMObjectFile, &message, &emitted), message);
    const auto object = own<LLVMDisposeMemoryBuffer>(emitted);
    return {LLVMGetBufferStart(emitted), LLVMGetBufferSize(emitted)};
  }

  Loaded link(const std::string& name, const std::string& object) {
    Loaded loaded{LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit_))};
    try {
      check(LLVMOrcLLJITAddObjectFileWithRT(
          jit_, loaded.tracker,
          LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "kernel")));
      for (std::size_t index = 0; index < entry_names.size(); ++index) {
        LLVMOrcExecutorAddress address = 0;
        check(LLVMOrcLLJITLookup(jit_, &address, (entry_names[index] + name).c_str()));
        loaded.entries[index] = std::bit_cast<Entry>(address);
      }
    } catch (const Error&) {
      unload(loaded.tracker);
      throw;
    }
    return loaded;
  }

  LLVMOrcLLJITRef jit_ = nullptr;
  LLVMTargetMachineRef machine_ = nullptr;
  std::string toolchain_;
  std::map<std::string, Loaded> loaded_;
};

}  // namespace

LoadedCode load(const std::string& module) {
  static std::mutex mutex;
  const std::string name = hash_bytes(module).hex();
  const Lock lock(mutex);
  static auto* const jit = new Jit;
  return {&jit->acquire(name, module).entries, [name](const auto* /*entries*/) {
            const Lock releasing(mutex);
            jit->release(name);
          }};
}

}  // namespace streamfuse::cpu
