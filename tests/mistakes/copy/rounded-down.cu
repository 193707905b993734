// wrong: the last samples have no thread.
#include <stdio.h>

__global__ void mix(const float* voice, const float* music, float* mixed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < n) {
        mixed[i] = voice[i] + 0.5f * music[i];
    }
}

void mix_tracks(const float* voice, const float* music, float* mixed, int n) {
    size_t bytes = n * sizeof(float);
    float *gpu_voice, *gpu_music, *gpu_mixed;
    cudaMalloc(&gpu_voice, bytes);
    cudaMalloc(&gpu_music, bytes);
    cudaMalloc(&gpu_mixed, bytes);

    cudaMemcpy(gpu_voice, voice, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(gpu_music, music, bytes, cudaMemcpyHostToDevice);

    int threads = 256;
    int blocks = max(n / threads, 1);
    mix<<<blocks, threads>>>(gpu_voice, gpu_music, gpu_mixed, n);
    if (cudaError_t error = cudaGetLastError()) {
        fprintf(stderr, "the launch failed: %s\n", cudaGetErrorString(error));
    }

    cudaMemcpy(mixed, gpu_mixed, bytes, cudaMemcpyDeviceToHost);

    cudaFree(gpu_voice);
    cudaFree(gpu_music);
    cudaFree(gpu_mixed);
}
