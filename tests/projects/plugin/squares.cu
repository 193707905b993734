#include "bug.h"

extern __managed__ int total;
__device__ void add(int value);

__global__ void square(int* squares, int count) {
    int i = threadIdx.x;
#ifndef BUG
    if (i >= count) return;
#endif
    squares[i] = i * i;  // FAULT
    add(i * i);
}

extern "C" int sum_squares(void* squares, int count) {
    square<<<1, 32>>>(static_cast<int*>(squares), count);
    cudaDeviceSynchronize();
    return total;
}
