// nondeterministic data-race: the sums are zeroed and `volatile`, and there is no fence at all.
__global__ void total(const int* values, int n, int* partial, int* finished, int* result) {
    volatile int* sums = partial;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) sums[blockIdx.x] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&partial[blockIdx.x], values[i]);
    __syncthreads();
    if (threadIdx.x == 0 && atomicAdd(finished, 1) == gridDim.x - 1) {
        int all = 0;
        for (int b = 0; b < gridDim.x; b++) all += sums[b];
        *result = all;
    }
}
