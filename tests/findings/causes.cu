// Kernels with one cause and many symptoms, whose findings `tests/engine/causes.rs` reads.
#include "kernel.h"

KERNEL(volatile_tree, 1, 32) {
    __shared__ volatile int tree[64];
    tree[T] = tree[T + 32] = T;
    __syncwarp();
    tree[T] += tree[T + 16];
    tree[T] += tree[T + 8];
    tree[T] += tree[T + 4];
    tree[T] += tree[T + 2];
    tree[T] += tree[T + 1];
}

KERNEL(two_arrays_that_race_apart, 1, 64) {
    zeroed[0] += T;
    unwritten[0] = T;
}

KERNEL(rows_that_are_too_long, 1, 64) {
    __shared__ int tile[64];
    tile[T / 16 * 16 + T % 16] = T;
    tile[T / 16 * 16 + T % 16 + 1] = -T;
    __syncthreads();
    unwritten[T] = tile[T];
}

KERNEL(neighbours_within_and_between_warps, 1, 64) {
    zeroed[T] = T + 1;
    unwritten[T] = zeroed[T + 1];
}

KERNEL(shuffle_among_whoever_is_here, 1, 32) {
    if (T < 20) unwritten[T] = T + __shfl_down_sync(__activemask(), T, 16);
}

KERNEL(shuffle_after_some_have_left, 1, 32) {
    if (T < 20) unwritten[T] = T + __shfl_down_sync(FULL, T, 16);
}

KERNEL(index_that_overflows, 1, 1) {
    unwritten[0] = zeroed[(zeroed[0] + 1100) * 2000000];
}

KERNEL(volatile_counter, 2, 32) {
    *(volatile int*)zeroed += 1;
}

KERNEL(flag_with_no_fence, 2, 1) {
    volatile int* words = zeroed;
    if (I == 0) words[1] = 42, words[0] = 1;
    while (words[0] == 0) {
    }
    if (I == 1) unwritten[0] = words[1];
}
