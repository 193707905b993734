// Finds the largest of each block's values. A second launch, of one block, finds the largest of those.
__global__ void find_max(const int* values, int n, int* result) {
    __shared__ int of_thread[256];

    int largest = values[0];
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        largest = max(largest, values[i]);
    }
    of_thread[threadIdx.x] = largest;
    __syncthreads();

    if (threadIdx.x == 0) {
        for (int t = 1; t < blockDim.x; t++) {
            largest = max(largest, of_thread[t]);
        }
        result[blockIdx.x] = largest;
    }
}
