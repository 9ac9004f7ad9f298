// The shared GPU dialect, in CUDA.
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#define SF_KERNEL extern "C" __global__ __launch_bounds__(SF_GROUP, SF_RESIDENT_GROUPS) void
#define SF_FUNCTION static __device__ __forceinline__
#define SF_GLOBAL
#define SF_LOCAL
#define SF_SHARED __shared__
#define SF_ALIGNED(bytes) __align__(bytes)
#define SF_WARP 32

#define sf_thread() ((int)threadIdx.x)
#define sf_group() ((i64)blockIdx.x)
#define sf_groups() ((i64)gridDim.x)
#define sf_barrier() __syncthreads()
#define sf_global_barrier() __syncthreads()
#define sf_compare_and_swap atomicCAS
#define sf_atomic_add atomicAdd
#define sf_atomic_max atomicMax
#define sf_atomic_min atomicMin
#define sf_atomic_min64 atomicMin
#define sf_atomic_or atomicOr

#define sf_f32_from_bits __uint_as_float
#define sf_f32_to_bits __float_as_uint
#define sf_f64_from_bits(bits) __longlong_as_double((i64)(bits))
#define sf_f64_to_bits(value) ((u64)__double_as_longlong(value))
#define sf_popcount __popcll
#define sf_countl_zero(value) __clzll((i64)(value))
