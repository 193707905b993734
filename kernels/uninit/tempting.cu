// Counts how many of each block's readings are above the limit.
__global__ void count_above(const int* readings, int n, int limit, int* counts) {
    __shared__ int count;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (threadIdx.x == 0) {
        count = 0;
    }

    if (i < n && readings[i] > limit) {
        atomicAdd(&count, 1);
    }
    __syncthreads();

    if (threadIdx.x == 0) {
        counts[blockIdx.x] = count;
    }
}
