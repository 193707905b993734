// Two threads read half of the block's readings each, which is just what the task allows.
__global__ void count_above(const int* readings, int n, int limit, int* counts) {
    int first = blockIdx.x * blockDim.x, end = min(n, first + (int)blockDim.x), workers = min(2, blockDim.x);
    if (threadIdx.x == 0) counts[blockIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x >= workers) return;
    for (int i = first + threadIdx.x; i < end; i += workers) {
        if (readings[i] > limit) atomicAdd(&counts[blockIdx.x], 1);
    }
}
