// Adds up every rise from one height to the next in `total`, which starts at zero.
__global__ void climb(const int* heights, int n, int* total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int rise = max(heights[i + 1] - heights[i], 0);
        *total += rise;
    }
}
