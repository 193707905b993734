// Lays a voice over music at half its volume. All three tracks have n samples.
__global__ void mix(const float* voice, const float* music, float* mixed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i > n) {
        return;
    }
    mixed[i] = voice[i] + 0.5f * music[i];
}
