// Shuffles within each warp, of which the last may be short, then an atomic on the block's own result.
__global__ void find_max(const int* values, int n, int* result) {
    int best = values[n - 1];
    if (threadIdx.x == 0) result[blockIdx.x] = best;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) best = max(best, values[i]);

    int lane = threadIdx.x % 32, lanes = min(32, blockDim.x - (threadIdx.x - lane));
    unsigned mask = 0xffffffffu >> (32 - lanes);
    for (int gap = 16; gap > 0; gap /= 2) {
        int other = __shfl_down_sync(mask, best, gap);
        if (lane + gap < lanes) best = max(best, other);
    }
    __syncthreads();
    if (lane == 0) atomicMax(&result[blockIdx.x], best);
}
