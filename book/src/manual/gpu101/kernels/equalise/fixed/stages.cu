#include "image.h"

constexpr int THREADS = 256;

__global__ void weigh(const unsigned char* photo, unsigned char* grey, int pixels) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < pixels) grey[i] = (77 * photo[3 * i] + 150 * photo[3 * i + 1] + 29 * photo[3 * i + 2]) / 256;
}

__global__ void count(const unsigned char* grey, int* counts, int pixels) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < pixels) atomicAdd(&counts[grey[i]], 1);
}

__global__ void spread(const unsigned char* grey, const int* counts, unsigned char* even, int pixels) {
    __shared__ int below[256];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    below[t] = counts[t];
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        int earlier = t >= step ? below[t - step] : 0;
        __syncthreads();
        below[t] += earlier;
    }
    __syncthreads();
    if (i < pixels) even[i] = 255 * below[grey[i]] / pixels;
}

static int blocks_for(int pixels) { return (pixels + THREADS - 1) / THREADS; }

void to_grey(const unsigned char* photo, unsigned char* grey, int pixels) {
    weigh<<<blocks_for(pixels), THREADS>>>(photo, grey, pixels);
}

void count_levels(const unsigned char* grey, int* counts, int pixels) {
    count<<<blocks_for(pixels), THREADS>>>(grey, counts, pixels);
}

void spread_levels(const unsigned char* grey, const int* counts, unsigned char* even, int pixels) {
    spread<<<blocks_for(pixels), THREADS>>>(grey, counts, even, pixels);
}
