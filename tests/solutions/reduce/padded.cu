// A tree of a fixed size in static shared memory, padded with zeros.
__global__ void sum(const int* values, int n, int* result) {
    __shared__ int sums[1024];
    int size = 1, mine = 0;
    while (size < blockDim.x) size *= 2;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) mine += values[i];
    sums[threadIdx.x] = mine;
    if (blockDim.x + threadIdx.x < size) sums[blockDim.x + threadIdx.x] = 0;
    for (int half = size / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0) result[blockIdx.x] = sums[0];
}
