// Every time step of heat spreading along a rod of n cells. It must be launched as one block.
__global__ void diffuse(float* rod, float* next, int n, int steps) {
    for (int step = 0; step < steps; step++) {
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            float left = rod[i > 0 ? i - 1 : i];
            float right = rod[i < n - 1 ? i + 1 : i];
            next[i] = 0.25f * left + 0.5f * rod[i] + 0.25f * right;
        }
        __syncthreads();

        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            rod[i] = next[i];
        }
        __syncthreads();
    }
}
