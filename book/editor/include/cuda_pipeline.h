// Asynchronous copies from global to shared memory.
#pragma once

// The last `zeros` bytes are not read, and are set to zero.
WARPLINGS_INLINE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
    unsigned shared = __cvta_generic_to_shared(to), read = bytes - zeros;
#define WARPLINGS_COPY(size, cache)                                                                         \
    case size:                                                                                              \
        asm volatile("cp.async." cache ".shared.global [%0], [%1], " #size ", %2;" ::"r"(shared), "l"(from), "r"(read) : "memory"); \
        break;
    switch (bytes) {
        WARPLINGS_COPY(4, "ca") WARPLINGS_COPY(8, "ca") WARPLINGS_COPY(16, "cg")
        default: __trap();
    }
#undef WARPLINGS_COPY
}

WARPLINGS_INLINE void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// The instruction needs a constant. As in CUDA, at most eight groups may stay unfinished.
template <int NEWEST = 0> WARPLINGS_INLINE void __pipeline_wait_prior(size_t newest) {
    if constexpr (NEWEST < 8) {
        if (newest != NEWEST) return __pipeline_wait_prior<NEWEST + 1>(newest);
    }
    asm volatile("cp.async.wait_group %0;" ::"n"(NEWEST) : "memory");
}

__device__ __attribute__((unavailable("not in the page"))) void __pipeline_arrive_on(...);
