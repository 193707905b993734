// Every thread stores the 0. Those writes race, but they agree.
__global__ void count_above(const int* readings, int n, int limit, int* counts) {
    __shared__ int count;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    count = 0;
    __syncthreads();

    if (i < n && readings[i] > limit) {
        atomicAdd(&count, 1);
    }
    __syncthreads();

    if (threadIdx.x == 0) {
        counts[blockIdx.x] = count;
    }
}
