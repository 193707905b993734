// wrong uninitialized: there may be more bins than threads.
__global__ void histogram(const int* values, int n, int* partial, int bins) {
    __shared__ int counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&counts[values[i]], 1);
    __syncthreads();
    if (threadIdx.x < bins) partial[blockIdx.x * bins + threadIdx.x] = counts[threadIdx.x];
}
