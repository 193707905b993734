// Counts in shared memory, and copies the row out at the end.
__global__ void histogram(const int* values, int n, int* partial, int bins) {
    __shared__ int counts[256];
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd_block(&counts[values[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) partial[blockIdx.x * bins + bin] = counts[bin];
}
