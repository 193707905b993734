// lucky out-of-bounds: the guard is on the input's size, and the array has the block's.
__global__ void sum(const int* values, int n, int* result) {
    extern __shared__ int sums[];
    int t = threadIdx.x, mine = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) mine += values[i];
    sums[t] = mine;
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0 && t + gap < n) sums[t] += sums[t + gap];
    }
    if (t == 0) result[blockIdx.x] = sums[0];
}
