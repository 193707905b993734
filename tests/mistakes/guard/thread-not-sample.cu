// lucky out-of-bounds: the guard tests the thread's number in its block.
__global__ void mix(const float* voice, const float* music, float* mixed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (threadIdx.x < n) {
        mixed[i] = voice[i] + 0.5f * music[i];
    }
}
