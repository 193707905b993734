// Barriers, warp-level calls, loops that never end, and assertions.
#include <cassert>

#include "kernel.h"

KERNEL(different_barriers, 1, 64) {
    if (T < 32) {
        zeroed[T] = 1;
        __syncthreads();  //~ error barrier-divergence
        atomicAdd(zeroed + 100, 1);
    } else {
        atomicMax(zeroed + 101, 1);
        __syncthreads();  //~ error barrier-divergence
        unwritten[T] = 2;
    }
}

KERNEL(early_return, 1, 64) {
    if (T >= 50) return;
    zeroed[T] = 1;
    __syncthreads();  //~ warning barrier-divergence
    unwritten[T] = zeroed[49 - T];
}

KERNEL(barrier_in_a_branch_of_the_whole_block, 2, 64) {
    if (blockIdx.x == 0) {
        zeroed[T] = 1;
        __syncthreads();
        unwritten[T] = zeroed[63 - T];
    }
}

KERNEL(outside_the_mask, 1, 32) {
    unwritten[T] = __ballot_sync(0xffff, T & 1);  //~ error warp-sync
}

KERNEL(never_arrives, 1, 32) {
    if (T < 16) unwritten[T] = __shfl_xor_sync(FULL, T, 1);  //~ error warp-sync
    __syncthreads();                                         //~ error warp-sync
}

KERNEL(value_from_a_lane_that_left, 1, 32) {
    if (T >= 20) return;
    unwritten[T] = T + __shfl_down_sync(FULL, T, 4);  //~ error warp-sync
}

KERNEL(unused_value_from_a_lane_that_left, 1, 32) {
    unsigned mask = __ballot_sync(FULL, T < 20);
    if (T >= 20) return;
    int value = __shfl_down_sync(mask, T, 4);
    if (T < 16) unwritten[T] = T + value;
}

KERNEL(waits_for_its_own_warp, 1, 32) {
    volatile int* turn = zeroed;
    while (*turn != 31 - T) {
    }
    *turn = 32 - T;
}

KERNEL(waits_for_a_late_block, 500, 32) {
    volatile int* flag = zeroed;
    if (I == 499 * 32) *flag = 1;
    while (*flag == 0) {
    }
}

KERNEL(waits_for_nobody, 2, 64) {
    while (*(volatile int*)zeroed == 0) {  //~ error hang
    }
}

KERNEL(counts_for_ever, 1, 1) {
    for (unsigned i = 0; i != zeroed[0] + 1; i += 2) atomicAdd(zeroed + 1, 1);  //~ error hang
}

KERNEL(asserts, 1, 32) {
    assert(T != 7);  //~ error assert
}

KERNEL(traps, 1, 32) {
    if (T == zeroed[0]) __trap();  //~ error assert
}
