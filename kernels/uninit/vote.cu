// Counts how many of each block's readings are above the limit.
__global__ void count_above(const int* readings, int n, int limit, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    // A barrier that also tells every thread how many of them passed it a true value.
    int count = __syncthreads_count(i < n && readings[i] > limit);

    if (threadIdx.x == 0) {
        counts[blockIdx.x] = count;
    }
}
