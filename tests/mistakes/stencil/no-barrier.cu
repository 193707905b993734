// nondeterministic data-race: it still writes to the array that its neighbours read.
__global__ void diffuse(float* rod, float* next, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        float left = rod[i > 0 ? i - 1 : i];
        float right = rod[i < n - 1 ? i + 1 : i];
        next[i] = 0.25f * left + 0.5f * rod[i] + 0.25f * right;
        rod[i] = next[i];
    }
}
