// One time step of heat spreading along a rod of n cells. No heat leaves at the ends.
__global__ void diffuse(float* rod, float* next, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        float left = rod[i > 0 ? i - 1 : i];
        float right = rod[i < n - 1 ? i + 1 : i];
        next[i] = 0.25f * left + 0.5f * rod[i] + 0.25f * right;
    }
    __syncthreads();

    if (i < n) {
        rod[i] = next[i];
    }
}
