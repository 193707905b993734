// When a value that nobody wrote matters, and when it is only carried along.
#include <cstdio>

#include "kernel.h"

KERNEL(decides_a_branch, 1, 1) {
    int value = unwritten[0];  //~ error uninitialized
    if (value > 3)             //~ error uninitialized
        atomicAdd(zeroed, 1);
}

KERNEL(goes_into_an_address, 1, 1) {
    zeroed[unwritten[0] & 7] = 1;  //~ error uninitialized
}

KERNEL(accumulates, 1, 32) {
    unwritten[T] += 1;  //~ error uninitialized
}

KERNEL(is_updated_atomically, 1, 32) {
    __shared__ int count;
    atomicAdd(&count, 1);  //~ error uninitialized
}

KERNEL(is_printed, 1, 1) {
    printf("%d\n", unwritten[0]);  //~ error uninitialized
}

KERNEL(comes_from_a_local_array, 1, 8) {
    int local[64];
    for (int i = 0; i < zeroed[0] + 4; i++) local[i] = i;
    unwritten[T] = local[T] + 1;  //~ error uninitialized
}

KERNEL(travels_through_shared_memory, 1, 32) {
    __shared__ int staged[32];
    staged[T] = unwritten[T];  //~ error uninitialized
    __syncthreads();
    zeroed[T] = staged[31 - T] * 3;  //~ error uninitialized
}

KERNEL(is_only_copied, 1, 32) {
    zeroed[T] = unwritten[T];
}

KERNEL(is_loaded_and_not_chosen, 1, 32) {
    __shared__ int staged[32];
    if (T < 10) staged[T] = T;
    __syncthreads();
    int value = ((volatile int*)staged)[T] * 2;
    zeroed[T] = T < 10 ? value : 0;
}

struct __align__(8) Padded {
    char tag;
    int value;
};

KERNEL(is_padding, 1, 32) {
    __shared__ Padded staged[32];
    staged[T].tag = 1;
    staged[T].value = T;
    __syncthreads();
    Padded copy = staged[31 - T];
    ((Padded*)unwritten)[T] = copy;
    zeroed[T] = copy.tag + copy.value;
}

struct Fields {
    unsigned low : 3, high : 5;
};

KERNEL(lies_beside_a_bit_field, 1, 32) {
    Fields* fields = (Fields*)unwritten;
    fields[T].low = T;
    __syncthreads();
    zeroed[T] = fields[31 - T].low + 1;
}

KERNEL(is_exchanged, 1, 32) {
    atomicExch(unwritten, T);
    __syncthreads();
    atomicAdd(unwritten, 1);
}

__device__ int variable;

KERNEL(is_a_device_variable, 1, 32) {
    atomicAdd(&variable, 1);
}
