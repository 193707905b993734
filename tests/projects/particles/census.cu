#include <cstdio>

#include "particles.h"

static __device__ int scale = 0;

static __global__ void step(int* heights, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) printf("counting %d\n", count);
    if (i < count && heights[i] > 0) atomicAdd(&scale, 1);
}

int count_above_ground(const int* heights, int count) {
    int above;
    step<<<(count + 31) / 32, 32>>>(const_cast<int*>(heights), count);
    cudaMemcpyFromSymbol(&above, scale, sizeof above);
    return above;
}
