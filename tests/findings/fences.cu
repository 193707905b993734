// Release and acquire.
#include <cuda/atomic>

#include "kernel.h"

__device__ bool is_last(int* count) {
    return atomicAdd(count, 1) == gridDim.x - 1;
}

KERNEL(last_block, 20, 1) {
    unwritten[blockIdx.x] = 1;
    __threadfence();
    if (!is_last(zeroed)) return;
    __threadfence();
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += unwritten[b];
}

KERNEL(last_block_with_no_acquire, 20, 1) {
    unwritten[blockIdx.x] = 1;  //~ warning data-race
    __threadfence();
    if (!is_last(zeroed)) return;
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += unwritten[b];  //~ warning data-race
}

KERNEL(last_block_with_no_release, 20, 1) {
    unwritten[blockIdx.x] = 1;  //~ error data-race
    if (!is_last(zeroed)) return;
    __threadfence();
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += unwritten[b];  //~ error data-race
}

KERNEL(last_block_with_a_block_fence, 20, 1) {
    unwritten[blockIdx.x] = 1;  //~ error data-race
    __threadfence_block();
    if (!is_last(zeroed)) return;
    __threadfence();
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += unwritten[b];  //~ error data-race
}

KERNEL(volatile_data_with_no_release, 20, 1) {
    volatile int* partial = unwritten;
    partial[blockIdx.x] = 1;  //~ error data-race
    if (!is_last(zeroed)) return;
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += partial[b];  //~ error data-race
}

KERNEL(volatile_data_with_a_release, 20, 1) {
    volatile int* partial = unwritten;
    partial[blockIdx.x] = 1;  //~ warning data-race
    __threadfence();
    if (!is_last(zeroed)) return;
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += partial[b];  //~ warning data-race
}

KERNEL(all_fence_and_one_signals, 6, 64) {
    __shared__ bool last;
    unwritten[I] = 1;
    __threadfence();
    __syncthreads();
    if (T == 0) last = is_last(zeroed);
    __syncthreads();
    if (!last) return;
    __threadfence();
    for (int b = 0; b < gridDim.x; b++) zeroed[1 + T] += unwritten[b * 64 + 63 - T];
}

KERNEL(one_fences_for_the_others_with_no_barrier, 6, 64) {
    zeroed[8 + I] = 1;  //~ error data-race
    if (T != 0) return;
    __threadfence();
    if (!is_last(zeroed)) return;
    __threadfence();
    for (int b = 0; b < gridDim.x; b++) zeroed[1] += zeroed[8 + b * 64 + 40];  //~ error data-race
}

KERNEL(lock_taken_by_every_thread, 3, 40) {
    while (atomicCAS(zeroed, 0, 1) != 0) {
    }
    __threadfence();
    zeroed[1] += T;
    __threadfence();
    atomicExch(zeroed, 0);
}

KERNEL(lock_with_no_fences, 3, 1) {
    while (atomicCAS(zeroed, 0, 1) != 0) {
    }
    zeroed[1] += 1;  //~ error data-race
    atomicExch(zeroed, 0);
}

KERNEL(two_locks_for_one_word, 2, 1) {
    while (atomicCAS(zeroed + blockIdx.x, 0, 1) != 0) {
    }
    __threadfence();
    zeroed[2] += 1;  //~ error data-race
    __threadfence();
    atomicExch(zeroed + blockIdx.x, 0);
}

KERNEL(lock_in_shared_memory, 2, 64) {
    __shared__ int lock, total;
    if (T == 0) lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence_block();
    total += T;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    unwritten[I] = total;
}

KERNEL(chain_of_acquires_and_releases, 100, 1) {
    cuda::atomic_ref<int, cuda::thread_scope_device> turn(zeroed[0]);
    while (turn.load(cuda::memory_order_acquire) != blockIdx.x) {
    }
    zeroed[1] += blockIdx.x;
    turn.store(blockIdx.x + 1, cuda::memory_order_release);
}

KERNEL(write_after_the_release, 2, 1) {
    cuda::atomic_ref<int, cuda::thread_scope_device> ready(zeroed[0]);
    if (blockIdx.x == 0) {
        ready.store(1, cuda::memory_order_release);
        zeroed[1] = 7;  //~ error data-race
    } else {
        while (ready.load(cuda::memory_order_acquire) == 0) {
        }
        unwritten[0] = zeroed[1];  //~ error data-race
    }
}

KERNEL(barrier_across_the_grid, 30, 64) {
    for (int round = 1; round <= 4; round++) {
        int *from = zeroed + 64 + round % 2 * 2000, *to = zeroed + 64 + (round + 1) % 2 * 2000;
        to[I] = from[(I + 100) % 1920] + 1;
        __syncthreads();
        if (T == 0) {
            __threadfence();
            atomicAdd(zeroed, 1);
            while (*(volatile int*)zeroed < round * gridDim.x) {
            }
            __threadfence();
        }
        __syncthreads();
    }
}

KERNEL(one_lane_acquires_for_its_warp, 2, 32) {
    cuda::atomic_ref<int, cuda::thread_scope_device> arrived(zeroed[0]);
    unwritten[I] = T;
    __syncwarp();
    int before = 0;
    if (T == 0) before = arrived.fetch_add(1, cuda::memory_order_acq_rel);
    if (__shfl_sync(FULL, before, 0) == 1) zeroed[1 + T] = unwritten[I ^ 33] + 1;
}
