// The blocks add in a tree, and all the threads of the last block share the final sum. Barriers carry the order to them.
__device__ int block_sum(int mine) {
    __shared__ int sums[256];
    __syncthreads();
    sums[threadIdx.x] = mine;
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap && threadIdx.x + gap < blockDim.x) {
            sums[threadIdx.x] += sums[threadIdx.x + gap];
        }
    }
    __syncthreads();
    return sums[0];
}

__global__ void total(const int* values, int n, int* partial, int* finished, int* result) {
    __shared__ bool last;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int sum = block_sum(i < n ? values[i] : 0);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = sum;
        __threadfence();
        last = atomicAdd(finished, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();

    if (last) {
        int mine = 0;
        for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
            mine += partial[block];
        }
        sum = block_sum(mine);
        if (threadIdx.x == 0) {
            *result = sum;
        }
    }
}
