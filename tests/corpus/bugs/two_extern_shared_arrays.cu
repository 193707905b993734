// Two `extern __shared__` arrays are taken for two places.
// expect: data-race
#include "../support.h"

__global__ void pair_up(const int *in, int *out) {
    extern __shared__ int forward[];
#ifdef FIXED
    int *backward = forward + blockDim.x;
#else
    extern __shared__ int backward[];
#endif
    forward[threadIdx.x] = in[threadIdx.x]; // FAULT
    backward[63 - threadIdx.x] = 2 * in[threadIdx.x]; // FAULT
    __syncthreads();
    out[threadIdx.x] = forward[threadIdx.x] + backward[threadIdx.x];
}

int main() {
    int *out = unwritten<int>(64);
    pair_up<<<1, 64, 128 * sizeof(int)>>>(upload(random_values<int>(64, 50)), out);
    show("pairs", out, 64);
}
