// Both tracks share one allocation, the mix replaces the voice, and a small grid strides over them.
__global__ void add_half(float* to, const float* from, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) to[i] += from[i] / 2;
}

extern "C" cudaError_t mix_tracks(const float* voice, const float* music, float* mixed, int n) {
    float* both;
    cudaMalloc(&both, 2 * sizeof(float) * n);
    cudaMemcpyAsync(both, voice, sizeof(float) * n, cudaMemcpyDefault);
    cudaMemcpyAsync(both + n, music, sizeof(float) * n, cudaMemcpyDefault);
    add_half<<<3, 1024>>>(both, both + n, n);
    cudaMemcpy(mixed, both, sizeof(float) * n, cudaMemcpyDefault);
    return cudaFree(both);
}
