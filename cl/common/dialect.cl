// Lets NVRTC compile OpenCL C. Every program starts with the host's constants and then this file.

#ifdef __CUDACC_RTC__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define NVIDIA 1
#define __global
#define __local
#define restrict __restrict__
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP) void
#define FUNCTION static __device__ __forceinline__
#define RARE static __device__ __noinline__
#define SHARED __shared__ __align__(16)
#define TABLE static __constant__ const

#define get_group_id(axis) ((axis) == 0 ? blockIdx.x : (axis) == 1 ? blockIdx.y : blockIdx.z)
#define get_num_groups(axis) ((axis) == 0 ? gridDim.x : (axis) == 1 ? gridDim.y : gridDim.z)
#define get_local_id(axis) threadIdx.x
#define barrier(fence) __syncthreads()
#define atomic_or atomicOr
#define atomic_add atomicAdd
#define atomic_max atomicMax
#define atomic_cmpxchg atomicCAS
#define mul_hi __umul64hi
#define clz __clzll
#define popcount(word) (sizeof(word) == 8 ? __popcll(word) : __popc(word))
#define as_float __uint_as_float
#define as_int __float_as_int
#define as_uint __float_as_uint
#define as_double __longlong_as_double
#define as_long (long)__double_as_longlong
#define as_ulong (ulong) __double_as_longlong
#define INFINITY as_float(0x7f800000)
#define NAN as_float(0x7fc00000)

// For users' filters. The two errors are a missing return, and a variable that is read before it is set.
#pragma nv_diag_error 940, 549
#define __constant const
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
template <class Number, class Low, class High>
FUNCTION Number clamp(Number x, Low low, High high) {
  return min(max(x, (Number)low), (Number)high);
}

#else

// Some drivers print warnings to standard error. Those that mean wrong pixels from a user's filter are
// errors.
#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wreturn-type"
#pragma clang diagnostic error "-Wuninitialized"
#pragma clang diagnostic error "-Wimplicit-function-declaration"

#pragma OPENCL FP_CONTRACT OFF
#if REAL_SIZE == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef __NV_CL_C_VERSION
#define NVIDIA 1
#endif
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
#define RARE static __attribute__((noinline))
#define SHARED __local __attribute__((aligned(16)))
#define TABLE __constant

#endif

// For the files that the host compiles too. Its `long` may have 32 bits, it has no address spaces, and its
// FUNCTION is a template over `lanes`, which a function without any cannot be.
typedef long int64;
typedef ulong uint64;
#define INTEGER_FUNCTION FUNCTION
#define GLOBAL __global

// For a struct that the host fills in, and asserts the same size of. Not every driver checks an argument's
// size.
#define HAS_SIZE(type, bytes) typedef char type##_has_the_hosts_size[sizeof(type) == (bytes) ? 1 : -1]

#define UNROLL _Pragma("unroll")
#define PRAGMA(words) _Pragma(#words)
// Where the work-items of a group make different numbers of rounds, PoCL 3.1 can run a partly unrolled loop
// for some that have none.
#if defined(POCL_DEVICE_ADDRESS_BITS) && GROUP_X * GROUP_Y > 1
#define UNROLL_BY(count) PRAGMA(unroll 1)
#else
#define UNROLL_BY(count) PRAGMA(unroll count)
#endif
#define NO_UNROLL UNROLL_BY(1)

// A hint that never faults, wherever it points.
#if defined(NVIDIA)
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#elif defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define PREFETCH(address)
#endif
