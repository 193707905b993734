// What nvcc gives every kernel without an `#include`, written for clang. It holds nothing of NVIDIA's.
#pragma once

#define __CUDACC__ 1
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// A function of these headers leaves no line of its own, so a finding points at the line that called it.
#define WARPLINGS_INLINE __device__ __forceinline__ __attribute__((nodebug))

#define NULL __null
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#include <climits>
#include <prelude/vectors.h>
#include <prelude/threads.h>
#include <prelude/atomics.h>
#include <prelude/numbers.h>
#include <prelude/functions.h>
#include <prelude/missing.h>

extern "C" {
__device__ int vprintf(const char*, const char*);
__device__ int printf(const char*, ...);
__device__ void* malloc(size_t);
__device__ void free(void*);
}

WARPLINGS_INLINE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
WARPLINGS_INLINE void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
