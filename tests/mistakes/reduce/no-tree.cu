// slow over-budget: one thread adds up all the others' sums.
__global__ void sum(const int* values, int n, int* result) {
    extern __shared__ int sums[];
    int mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += values[i];
    sums[threadIdx.x] = mine;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int t = 1; t < blockDim.x; t++) mine += sums[t];
    result[blockIdx.x] = mine;
}
