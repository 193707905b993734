// Finds the largest of each block's values. A second launch, of one block, finds the largest of those.
__global__ void find_max(const int* values, int n, int* result) {
    int* largest = result + blockIdx.x;

    *largest = values[0];
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        if (values[i] > *largest) {
            *largest = values[i];
        }
    }
}
