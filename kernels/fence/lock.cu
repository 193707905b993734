// Adds up n values in one launch: each block adds its own, then takes a lock to add that to the result.
__global__ void total(const int* values, int n, int* lock, int* result) {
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
        while (atomicCAS(lock, 0, 1) != 0) {
        }
        *result += sum;
        atomicExch(lock, 0);
    }
}
