#pragma once

#include <cstdint>

#ifndef __aarch64__
#include <xmmintrin.h>
#endif

namespace streamfuse {

/// IEEE rounding and subnormals for as long as it lives. One library linked with -ffast-math turns
/// on flushing for the whole program. <cfenv> has no call for that alone, and fesetenv is slow.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    if (needs_change()) write(standard);
  }
  ~StandardFloatMode() {
    if (needs_change()) write(saved_);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
#ifdef __aarch64__
  static constexpr std::uint64_t standard = 0;
  static constexpr std::uint64_t status_flags = 0;
  static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  static constexpr std::uint64_t standard = _MM_MASK_MASK;
  static constexpr std::uint64_t status_flags = _MM_EXCEPT_MASK;
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t mode) { _mm_setcsr(mode); }
#endif

  bool needs_change() const { return (saved_ & ~status_flags) != standard; }

  std::uint64_t saved_ = read();
};

}  // namespace streamfuse
