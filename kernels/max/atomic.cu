// A launch of its own, since only the end of a launch is sure to come before every block of the next.
__global__ void start(const int* values, int* result) {
    *result = values[0];
}

// Raises `result` to the largest of all the values.
__global__ void find_max(const int* values, int n, int* result) {
    int largest = values[0];
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        largest = max(largest, values[i]);
    }
    atomicMax(result, largest);
}
