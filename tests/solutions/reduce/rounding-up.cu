// The halving tree, with the half rounded up.
__global__ void sum(const int* values, int n, int* result) {
    extern __shared__ int sums[];
    sums[threadIdx.x] = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sums[threadIdx.x] += values[i];
    __syncthreads();
    for (int left = blockDim.x; left > 1; left = (left + 1) / 2) {
        if (threadIdx.x < left / 2) sums[threadIdx.x] += sums[threadIdx.x + (left + 1) / 2];
        __syncthreads();
    }
    if (threadIdx.x == 0) result[blockIdx.x] = sums[0];
}
