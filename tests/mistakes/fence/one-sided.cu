// lucky data-race: the reader has no fence.
__global__ void total(const int* values, int n, int* partial, int* finished, int* result) {
    __shared__ int sum;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (threadIdx.x == 0) {
        sum = 0;
    }
    __syncthreads();
    if (i < n) {
        atomicAdd(&sum, values[i]);
    }
    __syncthreads();

    if (threadIdx.x == 0) {
        partial[blockIdx.x] = sum;
        __threadfence();
        int ticket = atomicAdd(finished, 1);
        if (ticket == gridDim.x - 1) {
            int all = 0;
            for (int block = 0; block < gridDim.x; block++) {
                all += partial[block];
            }
            *result = all;
        }
    }
}
