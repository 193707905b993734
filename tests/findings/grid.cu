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
