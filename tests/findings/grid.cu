// `grid.sync()` orders what each block did before it arrived, and nothing after that.
#include <cooperative_groups.h>

#include "kernel.h"

#define GRID cooperative_groups::this_grid()
#define OTHER ((I + 77) % 256)

KERNEL(cooperative_rounds, 4, 64) {
    for (int round = 0; round < 3; round++) {
        unwritten[I] = zeroed[OTHER] + 1;
        GRID.sync();
        zeroed[I] = unwritten[OTHER];
        GRID.sync();
    }
}

KERNEL(cooperative_rounds_with_one_barrier, 4, 64) {
#pragma unroll 1
    for (int round = 0; round < 3; round++) {
        zeroed[256 + I] += zeroed[OTHER];  //~ error data-race
        GRID.sync();
        zeroed[I] = round + 1;  //~ error data-race
    }
}

KERNEL(cooperative_write_before_arriving, 4, 64) {
    zeroed[I] = 1;
    auto token = GRID.barrier_arrive();
    GRID.barrier_wait(static_cast<decltype(token)&&>(token));
    unwritten[I] = zeroed[OTHER];
}

KERNEL(cooperative_write_after_arriving, 4, 64) {
    auto token = GRID.barrier_arrive();
    zeroed[I] = 1;  //~ error data-race
    GRID.barrier_wait(static_cast<decltype(token)&&>(token));
    unwritten[I] = zeroed[OTHER];  //~ error data-race
}

KERNEL(cooperative_cached_read, 4, 64) {
    zeroed[I] = 1;  //~ error data-race
    GRID.sync();
    unwritten[I] = __ldg(&zeroed[OTHER]);  //~ error data-race
}

KERNEL(cooperative_race_in_a_late_round, 4, 64) {
#pragma unroll 1
    for (int round = 0; round < 4; round++) {
        zeroed[round < 3 ? I : I % 128] += round;  //~ error data-race
        GRID.sync();
    }
}

KERNEL(cooperative_read_while_waiting, 4, 64) {
    auto token = GRID.barrier_arrive();
    int other = zeroed[OTHER];  //~ error data-race
    GRID.barrier_wait(static_cast<decltype(token)&&>(token));
    zeroed[I] = other + 1;  //~ error data-race
}

KERNEL(cooperative_one_thread_reads_while_waiting, 4, 64) {
    zeroed[I] = 1;  //~ error data-race
    auto token = GRID.barrier_arrive();
    if (threadIdx.x == 0) unwritten[I] = zeroed[OTHER];  //~ error data-race
    GRID.barrier_wait(static_cast<decltype(token)&&>(token));
}

KERNEL(cooperative_second_barrier_while_waiting, 4, 64) {
    auto token = GRID.barrier_arrive();
    zeroed[I] = 1;  //~ error data-race
    __syncthreads();
    GRID.barrier_wait(static_cast<decltype(token)&&>(token));
    unwritten[I] = zeroed[OTHER];  //~ error data-race
}

KERNEL(cooperative_shared_memory_lasts, 4, 64) {
    __shared__ int tile[64];
    tile[threadIdx.x] = I;
    GRID.sync();
    unwritten[I] = tile[63 - threadIdx.x];
}

KERNEL(cooperative_shared_race_after_waiting, 4, 64) {
    __shared__ int tile[64];
    tile[threadIdx.x] = I;
    GRID.sync();
    tile[threadIdx.x] += 1;                 //~ error data-race
    unwritten[I] = tile[63 - threadIdx.x];  //~ error data-race
}
