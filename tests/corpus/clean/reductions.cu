// Reductions as the samples write them: typed dynamic shared memory, ragged warps, CAS loops and byte atomics.
#include <cfloat>

#include "../support.h"

template <class T> __device__ T *dynamic_shared() {
    extern __shared__ __align__(8) unsigned char bytes[];
    return reinterpret_cast<T *>(bytes);
}

template <class T, unsigned THREADS> __global__ void unrolled(const T *__restrict__ in, T *out, int n) {
    T *room = dynamic_shared<T>(), sum = 0;
    unsigned t = threadIdx.x;
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS) sum += in[i];
    room[t] = sum;
    __syncthreads();
    if (THREADS >= 128 && t < 64) room[t] = sum += room[t + 64];
    __syncthreads();
    if (t >= 32) return;
    for (int half = 32; half; half /= 2) {
        sum += room[t + half];
        __syncwarp();
        room[t] = sum;
        __syncwarp();
    }
    if (t == 0) atomicAdd(out, sum);
}

// Lanes past the end take no part, and what is read from them is thrown away.
__global__ void ragged(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned mask = __ballot_sync(~0u, i < n);
    if (i >= n) return;
    int value = in[i];
    for (int step = 16; step; step /= 2) {
        int other = __shfl_down_sync(mask, value, step);
        if (i + step < n) value += other;
    }
    if (i % 32 == 0) atomicAdd(out, value);
}

// Only the first lanes of the last step hold anything, and the others never reach lane 0.
__global__ void two_levels(const int *in, int *out) {
    __shared__ int partial[32];
    int value = in[threadIdx.x];
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    value = partial[threadIdx.x];
    for (int step = blockDim.x / 64; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (threadIdx.x == 0) *out = value;
}

__device__ void add_double(double *address, double value) {
    unsigned long long *word = (unsigned long long *)address, old = *word, assumed;
    do old = atomicCAS(word, assumed = old, __double_as_longlong(value + __longlong_as_double(old)));
    while (assumed != old);
}

__device__ void add_byte(unsigned char *address, unsigned value) {
    unsigned *word = (unsigned *)((size_t)address & ~3), shift = (size_t)address % 4 * 8, old = *word, assumed;
    do
        assumed = old,
        old = atomicCAS(word, assumed, (old & ~(255u << shift)) | ((old >> shift) + value & 255) << shift);
    while (assumed != old);
}

__global__ void by_swapping(const int *in, double *sum, unsigned char *bytes) {
    int value = in[blockIdx.x * blockDim.x + threadIdx.x];
    add_double(sum, value), add_byte(bytes + value % 8, 1);
}

int main() {
    int *in = upload(random_values<int>(3000, 50)), *sums = zeroed<int>(3);
    double *wide = zeroed<double>(2);
    unsigned char *bytes = zeroed<unsigned char>(8);
    unrolled<int, 128><<<3, 128, 128 * sizeof(int)>>>(in, sums, 3000);
    unrolled<double, 64><<<2, 64, 64 * sizeof(double)>>>(upload(random_values<double>(500, 50)), wide, 500);
    ragged<<<4, 64>>>(in, sums + 1, 205);
    two_levels<<<1, 256>>>(in, sums + 2);
    by_swapping<<<2, 64>>>(in, wide + 1, bytes);
    show("ints", sums, 3), show("doubles", wide, 2), show("bytes", bytes, 8);
}
