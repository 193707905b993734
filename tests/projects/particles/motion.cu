#include <cstdio>

#include "particles.h"

extern __constant__ int gravity;
extern __device__ int pull(int height);
static __device__ int scale = 10;

static __global__ void step(int* heights, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) printf("gravity %d, scale %d\n", gravity, scale);
    if (i < count) heights[i] = pull(heights[i]);
}

void advance(int* heights, int count) {
    const int stronger = 4;
    cudaMemcpyToSymbol(gravity, &stronger, sizeof stronger);
    step<<<(count + 31) / 32, 32>>>(heights, count);
}
