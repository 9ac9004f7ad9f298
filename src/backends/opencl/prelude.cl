// The shared GPU dialect, in OpenCL C 1.2.
#if !SF_FAST_MATH
#pragma OPENCL FP_CONTRACT OFF
#endif

typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef float f32;
#if SF_USES_FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif

#define SF_KERNEL __kernel __attribute__((reqd_work_group_size(SF_GROUP, 1, 1))) void
#define SF_FUNCTION static inline __attribute__((always_inline))
#define SF_GLOBAL __global
#define SF_LOCAL __local
#define SF_SHARED __local
#define SF_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define SF_WARP 0

#define sf_thread() (SF_GROUP == 1 ? 0 : (int)get_local_id(0))
#define sf_group() ((i64)get_group_id(0))
#define sf_groups() ((i64)get_num_groups(0))
#if SF_GROUP == 1
#define sf_barrier()
#define sf_global_barrier()
#else
#define sf_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define sf_global_barrier() barrier(CLK_GLOBAL_MEM_FENCE)
#endif
#define sf_compare_and_swap atomic_cmpxchg
#define sf_atomic_add atomic_add
#define sf_atomic_max atomic_max
#define sf_atomic_min atomic_min
#define sf_atomic_or atomic_or
#if SF_USES_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define sf_atomic_min64 atom_min
#endif

#define sf_f32_from_bits as_float
#define sf_f32_to_bits as_uint
#define sf_f64_from_bits as_double
#define sf_f64_to_bits as_ulong
#define sf_popcount popcount
#define sf_countl_zero clz
