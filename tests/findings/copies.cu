// An asynchronous copy goes on until a thread has waited for it, and an mbarrier orders only what it promises.
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

#include "kernel.h"

#define COPY(to, from) __pipeline_memcpy_async(&(to), &(from), 4)
#define COMMIT __pipeline_commit()
#define WAIT(newest) __pipeline_wait_prior(newest)
#define BARRIER(name, count) \
    __shared__ __mbarrier_t name; \
    if (T == 0) __mbarrier_init(&name, count); \
    __syncthreads()
#define AWAIT(name, token) for (auto phase = token; !__mbarrier_test_wait(&name, phase);) {}
#define MEET(name) AWAIT(name, __mbarrier_arrive(&name))
#define COPY_PART(to, from, valid) \
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" \
                 :: "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "r"(valid) : "memory")

__shared__ __align__(16) int tile[2][64];

KERNEL(its_own_copy_after_the_wait, 2, 64) {
    COPY(tile[0][T], zeroed[I]), COMMIT, WAIT(0);
    unwritten[I] = tile[0][T];
}

KERNEL(its_own_copy_with_no_wait, 1, 1) {
    COPY(tile[0][T], zeroed[I]), COMMIT;  //~ error data-race
    unwritten[I] = tile[0][T];            //~ error data-race
}

KERNEL(a_wait_before_the_commit, 1, 32) {
    COPY(tile[0][T], zeroed[I]);  //~ error data-race
    WAIT(0), COMMIT;
    unwritten[I] = tile[0][T];  //~ error data-race
}

KERNEL(the_newest_group_may_still_fly, 1, 32) {
    COPY(tile[0][T], zeroed[I]), COMMIT;
    COPY(tile[1][T], zeroed[I]), COMMIT;  //~ error data-race
    WAIT(1);
    unwritten[I] = tile[0][T];
    unwritten[I + 32] = tile[1][T];  //~ error data-race
}

KERNEL(an_empty_group_counts, 1, 32) {
    COPY(tile[0][T], zeroed[I]), COMMIT, COMMIT, WAIT(1);
    unwritten[I] = tile[0][T];
}

KERNEL(a_barrier_after_the_wait, 1, 64) {
    COPY(tile[0][T], zeroed[I]), COMMIT, WAIT(0);
    __syncthreads();
    unwritten[I] = tile[0][63 - T];
}

KERNEL(a_barrier_before_the_wait, 1, 64) {
    if (T < 32) COPY(tile[0][T], zeroed[I]), COMMIT;  //~ error data-race
    __syncthreads();
    WAIT(0);
    if (T >= 32) unwritten[I] = tile[0][63 - T];  //~ error data-race
}

KERNEL(a_copy_over_what_others_still_read, 1, 64) {
    tile[0][T] = T;
    __syncthreads();
    if (T < 32) unwritten[I] = tile[0][63 - T];         //~ error data-race
    if (T >= 32) COPY(tile[0][T], zeroed[I]), COMMIT;  //~ error data-race
    __syncthreads();
    WAIT(0);
}

KERNEL(the_target_is_overwritten, 1, 32) {
    COPY(tile[0][T], zeroed[I]), COMMIT;  //~ error data-race
    tile[0][T] = 0;                       //~ error data-race
    WAIT(0);
}

KERNEL(two_copies_to_one_place, 1, 32) {
    COPY(tile[0][T], zeroed[I]), COMMIT;       //~ error data-race
    COPY(tile[0][T], zeroed[I + 32]), COMMIT;  //~ error data-race
}

KERNEL(two_threads_copy_the_same, 1, 64) {
    COPY(tile[0][T % 32], zeroed[T % 32]), COMMIT, WAIT(0);  //~ warning data-race
}

KERNEL(the_source_is_overwritten, 1, 32) {
    COPY(tile[0][T], zeroed[I]), COMMIT;  //~ error data-race
    zeroed[I] = 1;                        //~ error data-race
    WAIT(0);
}

KERNEL(the_source_is_overwritten_after_the_wait, 1, 32) {
    COPY(tile[0][T], zeroed[I]), COMMIT, WAIT(0);
    zeroed[I] = tile[0][T] + 1;
}

KERNEL(only_the_valid_bytes_are_read, 1, 3) {
    COPY_PART(tile[0] + 4 * T, zeroed + 4092 + 4 * T, T == 0 ? 16 : 0);
    COMMIT, WAIT(0);
    unwritten[T] = tile[0][4 * T + 3] + 1;
}

KERNEL(one_valid_byte_too_many, 1, 2) {
    COPY_PART(tile[0] + 4 * T, zeroed + 4092 + 4 * T, T == 0 ? 16 : 1);  //~ error out-of-bounds
}

KERNEL(a_source_that_is_not_aligned, 1, 1) {
    COPY_PART(tile[0], zeroed + 1, 16);  //~ error misaligned
}

KERNEL(a_barrier_that_waits_for_the_copies, 2, 64) {
    BARRIER(ready, 64);
    for (int round = 0; round < 3; round++) {
        COPY(tile[0][T], zeroed[I + round]);
        __pipeline_arrive_on(&ready);
        MEET(ready);
        unwritten[3 * I + round] = tile[0][63 - T];
        MEET(ready);
    }
}

KERNEL(a_barrier_that_does_not, 1, 64) {
    BARRIER(ready, 64);
    COPY(tile[0][T], zeroed[I]), COMMIT;  //~ error data-race
    MEET(ready);
    unwritten[I] = tile[0][63 - T];  //~ error data-race
}

KERNEL(an_arrival_acquires_nothing, 1, 64) {
    BARRIER(ready, 64);
    if (T < 32) zeroed[T] = 1;  //~ error data-race
    const auto token = __mbarrier_arrive(&ready);
    if (T >= 32) unwritten[T] = zeroed[T - 32];  //~ error data-race
    AWAIT(ready, token);
}

KERNEL(a_wait_sees_nothing_of_the_next_phase, 1, 64) {
    BARRIER(ready, 64);
    MEET(ready);
    if (T >= 32) zeroed[T] = 1;                 //~ error data-race
    if (T < 32) unwritten[T] = zeroed[T + 32];  //~ error data-race
    MEET(ready);
}

KERNEL(an_arrival_that_never_comes, 1, 64) {
    BARRIER(ready, 65);
    MEET(ready);  //~ error hang
}
