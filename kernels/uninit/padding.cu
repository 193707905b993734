// Counts how many of each block's readings are above the limit.
__global__ void count_above(const int* readings, int n, int limit, int* counts) {
    __shared__ int above[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        above[threadIdx.x] = readings[i] > limit;
    }
    __syncthreads();

    if (threadIdx.x == 0) {
        int count = 0;
        for (int j = 0; j < blockDim.x; j++) {
            count += above[j];
        }
        counts[blockIdx.x] = count;
    }
}
