// Accesses that go where they may not, and near misses.
#include "kernel.h"

KERNEL(past_the_end, 1, 32) {
    zeroed[4065 + T] = 1;  //~ error out-of-bounds
}

KERNEL(before_the_start, 1, 32) {
    unwritten[T] = zeroed[T - 1] + 1;  //~ error out-of-bounds
}

KERNEL(up_to_the_end, 1, 32) {
    ((int4*)zeroed)[992 + T] = make_int4(1, 2, 3, 4);
}

KERNEL(far_past_the_end, 1, 1) {
    zeroed[zeroed[0] + 2000000000] = 1;  //~ error out-of-bounds
}

KERNEL(into_the_next_shared_array, 1, 33) {
    __shared__ int first[32], second[33];
    second[T] = 0;
    first[T] = 1;  //~ error out-of-bounds
    __syncthreads();
    unwritten[T] = first[T / 2] + second[32 - T];
}

KERNEL(no_dynamic_size, 1, 32) {
    extern __shared__ int staged[];
    staged[T] = T;  //~ error out-of-bounds
}

KERNEL(past_a_local_array, 1, 9) {
    int local[8];
    for (int i = 0; i < 8; i++) local[i] = zeroed[i];
    unwritten[T] = local[T];  //~ error out-of-bounds
}

__constant__ int table[4] = {1, 2, 3, 4};

KERNEL(past_a_constant, 1, 5) {
    unwritten[T] = table[T];  //~ error out-of-bounds
}

KERNEL(null, 1, 1) {
    (*(int**)zeroed)[3] = 1;  //~ error invalid-address
}

KERNEL(freed, 1, 1) {
    volatile int* heap = (int*)malloc(16);
    free((void*)heap);
    heap[0] = 1;  //~ error invalid-address
}

KERNEL(misaligned, 1, 1) {
    *(int2*)(zeroed + 1) = make_int2(1, 2);  //~ error misaligned
}

KERNEL(one_pointer_to_three_spaces, 1, 3) {
    __shared__ int in_shared;
    int in_local[2];
    volatile int* pointers[] = {zeroed, &in_shared, in_local};
    *pointers[T] = T;
    unwritten[T] = *pointers[T] + 1;
}

KERNEL(more_local_memory_than_the_limit, 1, 1024) {  //~ error over-budget
    int local[100000];
    local[zeroed[0]] = 1;
    unwritten[T] = local[zeroed[1]];
}
