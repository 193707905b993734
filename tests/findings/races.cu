// What races, and what orders threads.
#include "kernel.h"

KERNEL(lost_update, 1, 32) {
    zeroed[0] += T;  //~ error data-race
}

KERNEL(across_blocks_despite_a_barrier, 2, 1) {
    zeroed[blockIdx.x] = 1;  //~ error data-race
    __syncthreads();
    unwritten[blockIdx.x] = zeroed[1 - blockIdx.x];  //~ error data-race
}

KERNEL(neighbouring_bytes, 4, 64) {
    ((char*)zeroed)[I] += T;
}

KERNEL(a_byte_of_anothers_word, 1, 2) {
    if (T == 0) zeroed[0] = 0x01020304;   //~ error data-race
    if (T == 1) ((char*)zeroed)[2] = 9;  //~ error data-race
}

KERNEL(one_part_of_a_vector, 1, 64) {
    if (T == 0) ((int4*)zeroed)[1] = make_int4(1, 2, 3, 4);  //~ error data-race
    if (T == 40) unwritten[0] = zeroed[7];                   //~ error data-race
    if (T == 41) unwritten[1] = zeroed[8];
}

KERNEL(write_after_the_readers_have_been_listed_long, 1, 64) {
    int sum = 0;
    for (int i = 0; i < 9000; i++) sum += __ldcg(zeroed + (i + T) % 4096);  //~ error data-race
    if (T == 63) zeroed[5] = sum + 1;                                      //~ error data-race
}

KERNEL(same_value, 4, 64) {
    zeroed[0] = 1;  //~ warning data-race
}

KERNEL(different_values_through_an_intrinsic, 1, 2) {
    __stcg(zeroed, T + 1);  //~ error data-race
}

KERNEL(same_value_after_another, 1, 64) {
    if (T == 0) __stcg(zeroed, 2);  //~ error data-race
    __stcg(zeroed, 1);              //~ error data-race
}

KERNEL(atomics_only, 8, 64) {
    atomicAdd(zeroed, 1);
    atomicMax(zeroed, T);
}

KERNEL(block_atomics_within_a_block, 4, 64) {
    atomicAdd_block(zeroed + blockIdx.x, 1);
}

KERNEL(block_atomics_across_blocks, 2, 1) {
    atomicAdd_block(zeroed, 1);  //~ error data-race
}

KERNEL(zeroing_beside_atomics, 2, 32) {
    if (I == 0) zeroed[0] = 0;  //~ error data-race
    __syncthreads();
    atomicAdd(zeroed, 1);  //~ error data-race
}

KERNEL(reading_beside_atomics, 1, 64) {
    atomicAdd(zeroed, 1);      //~ error data-race
    unwritten[T] = zeroed[0];  //~ error data-race
}

KERNEL(a_shuffle_orders_nothing, 1, 32) {
    zeroed[T] = T + 1;  //~ error data-race
    int other = __shfl_xor_sync(FULL, T, 1);
    unwritten[T] = zeroed[other];  //~ error data-race
}

KERNEL(syncwarp_orders_its_warp, 2, 48) {
    zeroed[I] = T;
    __syncwarp();
    unwritten[I] = zeroed[I ^ 1];
}

KERNEL(syncwarp_orders_no_other_warp, 1, 64) {
    zeroed[T] = T + 1;  //~ error data-race
    __syncwarp();
    unwritten[T] = zeroed[T ^ 32];  //~ error data-race
}

KERNEL(syncwarp_orders_only_its_mask, 1, 32) {
    zeroed[T] = T + 1;  //~ error data-race
    __syncwarp(T < 16 ? 0xffff : 0xffff0000);
    unwritten[T] = zeroed[T ^ 1];
    unwritten[T + 32] = zeroed[T ^ 16];  //~ error data-race
}

KERNEL(syncwarps_chain, 1, 32) {
    if (T == 0) zeroed[0] = 1;
    if (T == 0 || T == 1) __syncwarp(0x3);
    if (T == 1 || T == 2) __syncwarp(0x6);
    if (T == 2) unwritten[0] = zeroed[0];
}

KERNEL(producer_and_consumer_at_numbered_barriers, 1, 96) {
    __shared__ int slot[32];
    for (int turn = 0; turn < 3 && T < 64; turn++) {
        if (T < 32) {
            slot[T] = turn;
            asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            zeroed[T] += slot[63 - T];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}
