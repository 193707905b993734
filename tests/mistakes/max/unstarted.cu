// wrong uninitialized: nothing gives the result its first value.
__global__ void find_max(const int* values, int n, int* result) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicMax(&result[blockIdx.x], values[i]);
    }
}
