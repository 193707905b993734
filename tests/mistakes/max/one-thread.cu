// slow over-budget: one thread of each block does all of the block's work.
__global__ void find_max(const int* values, int n, int* result) {
    if (threadIdx.x != 0) return;
    int largest = values[0];
    for (int i = blockIdx.x; i < n; i += gridDim.x) largest = max(largest, values[i]);
    result[blockIdx.x] = largest;
}
