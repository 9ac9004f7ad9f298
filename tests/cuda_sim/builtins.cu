// The part of CUDA C++ that our kernels use, for a host compiler.
#include "abi.hpp"

#define __global__ SIM_KERNEL
#define __launch_bounds__(threads, ...) SIM_BOUND threads
#define __device__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// One section holds it all, and the scheduler swaps its contents as it moves between blocks.
#define __shared__ static __attribute__((section("sim_shared")))
#define __syncthreads() sim::barrier(__LINE__)
#define threadIdx sim::place.thread
#define blockIdx sim::place.block
#define gridDim sim::place.grid

extern "C" __attribute__((weak, visibility("hidden"))) char __start_sim_shared[], __stop_sim_shared[];

inline unsigned __shfl_up_sync(unsigned mask, unsigned value, int distance) {
  return sim::warp_op(sim::WarpOp::shuffle_up, mask, value, distance);
}
inline unsigned __ballot_sync(unsigned mask, int vote) {
  return sim::warp_op(sim::WarpOp::ballot, mask, vote != 0, 0);
}
inline void __nanosleep(unsigned) { sim::pause(); }

// Others may run just before an atomic, but never inside one.
inline unsigned atomicAdd(unsigned* address, unsigned value) {
  sim::pause();
  return __sync_fetch_and_add(address, value);
}
inline unsigned atomicOr(unsigned* address, unsigned value) {
  sim::pause();
  return __sync_fetch_and_or(address, value);
}
inline unsigned atomicMax(unsigned* address, unsigned value) {
  sim::pause();
  return __sync_lock_test_and_set(address, *address < value ? value : *address);
}
template <class T>
T atomicMin(T* address, T value) {
  sim::pause();
  return __sync_lock_test_and_set(address, value < *address ? value : *address);
}
inline unsigned atomicCAS(unsigned* address, unsigned expected, unsigned value) {
  sim::pause();
  return __sync_val_compare_and_swap(address, expected, value);
}

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
inline int __clzll(long long bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }

#define SIM_MATH(name)                                                          \
  template <class T, class... Others>                                           \
  T name(T first, Others... others) {                                           \
    if constexpr (sizeof(T) == 4) return __builtin_##name##f(first, others...); \
    return __builtin_##name(first, others...);                                  \
  }
// clang-format off
SIM_MATH(fabs) SIM_MATH(copysign) SIM_MATH(fma) SIM_MATH(sqrt) SIM_MATH(floor) SIM_MATH(ceil) SIM_MATH(trunc)
SIM_MATH(rint) SIM_MATH(fmod) SIM_MATH(cbrt) SIM_MATH(hypot) SIM_MATH(pow) SIM_MATH(exp) SIM_MATH(exp2)
SIM_MATH(expm1) SIM_MATH(log) SIM_MATH(log2) SIM_MATH(log10) SIM_MATH(log1p) SIM_MATH(sin) SIM_MATH(cos)
SIM_MATH(tan) SIM_MATH(asin) SIM_MATH(acos) SIM_MATH(atan) SIM_MATH(atan2) SIM_MATH(sinh) SIM_MATH(cosh)
SIM_MATH(tanh) SIM_MATH(asinh) SIM_MATH(acosh) SIM_MATH(atanh) SIM_MATH(erf) SIM_MATH(erfc)

namespace sim {
  // clang-format on

  template <class T>
  T next_argument(const Word*& arguments) {
    T value;
    __builtin_memcpy(&value, arguments++, sizeof(T));
    return value;
  }

  template <auto kernel, class... Parameters>
  Entry describe(void (*)(Parameters...), int most_threads) {
    static_assert(((sizeof(Parameters) <= sizeof(Word)) && ...));
    // Braces evaluate their items in order.
    struct Call {
      Call(Parameters... values) { kernel(values...); }
    };
    static const int sizes[] = {sizeof(Parameters)..., 0};
    return {most_threads,
            sizeof...(Parameters),
            sizes,
            [](const Word* arguments) { Call{next_argument<Parameters>(arguments)...}; },
            __start_sim_shared,
            __stop_sim_shared};
  }

}  // namespace sim
