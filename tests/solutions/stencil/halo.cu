// The block loads its cells and one more on each side into shared memory, and works from differences.
__global__ void diffuse(float* rod, float* next, int n) {
    __shared__ float cells[258];
    int first = blockIdx.x * blockDim.x;
    for (int slot = threadIdx.x; slot < blockDim.x + 2; slot += blockDim.x) {
        cells[slot] = rod[min(max(first + slot - 1, 0), n - 1)];
    }
    __syncthreads();

    const float* mine = &cells[threadIdx.x + 1];
    if (first + threadIdx.x < n) {
        next[first + threadIdx.x] = mine[0] + ((mine[-1] - mine[0]) + (mine[1] - mine[0])) / 4;
    }
}
