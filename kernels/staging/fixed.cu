#include <string.h>

__global__ void square(int* values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < count) {
        values[i] *= values[i];
    }
}

// Uploads a recording one chunk at a time, and squares each chunk on the GPU while the next one is on its way.
void upload_energies(const int* samples, int* energies, int n, int chunk) {
    int* staging;
    cudaMallocHost(&staging, 2 * chunk * sizeof(int));
    cudaStream_t streams[2];
    cudaStreamCreate(&streams[0]);
    cudaStreamCreate(&streams[1]);

    int threads = 256;
    for (int start = 0; start < n; start += chunk) {
        int count = min(chunk, n - start);
        int turn = start / chunk % 2;
        int* buffer = staging + turn * chunk;

        cudaStreamSynchronize(streams[turn]);
        memcpy(buffer, samples + start, count * sizeof(int));
        cudaMemcpyAsync(energies + start, buffer, count * sizeof(int), cudaMemcpyHostToDevice, streams[turn]);
        square<<<(count + threads - 1) / threads, threads, 0, streams[turn]>>>(energies + start, count);
    }
    cudaDeviceSynchronize();

    cudaStreamDestroy(streams[0]);
    cudaStreamDestroy(streams[1]);
    cudaFreeHost(staging);
}
