#include <math.h>

__global__ void mix(const float* voice, const float* music, float* mixed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        mixed[i] = voice[i] + 0.5f * music[i];
    }
}

// Mixes two tracks on the GPU. All three tracks have n samples, and are in the host's memory.
void mix_tracks(const float* voice, const float* music, float* mixed, int n) {
    size_t bytes = n * sizeof(float);
    float *gpu_voice, *gpu_music, *gpu_mixed;
    cudaMalloc(&gpu_voice, bytes);
    cudaMalloc(&gpu_music, bytes);
    cudaMalloc(&gpu_mixed, bytes);

    cudaMemcpy(gpu_voice, voice, n, cudaMemcpyHostToDevice);
    cudaMemcpy(gpu_music, music, n, cudaMemcpyHostToDevice);

    int threads = 256;
    int blocks = ceil(n / threads);
    mix<<<blocks, threads>>>(gpu_voice, gpu_music, gpu_mixed, n);

    cudaMemcpy(mixed, gpu_mixed, bytes, cudaMemcpyDeviceToHost);

    cudaFree(gpu_voice);
    cudaFree(gpu_music);
    cudaFree(gpu_mixed);
}
