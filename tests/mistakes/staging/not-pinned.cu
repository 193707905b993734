// slow over-budget: a copy from ordinary memory is safe, and does not overlap.
#include <string.h>

__global__ void square(int* values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i < count) {
        values[i] *= values[i];
    }
}

void upload_energies(const int* samples, int* energies, int n, int chunk) {
    int* staging;
    staging = new int[chunk];
    cudaStream_t streams[2];
    cudaStreamCreate(&streams[0]);
    cudaStreamCreate(&streams[1]);

    int threads = 256;
    for (int start = 0; start < n; start += chunk) {
        int count = min(chunk, n - start);
        int turn = start / chunk % 2;
        int* buffer = staging;

        memcpy(buffer, samples + start, count * sizeof(int));
        cudaMemcpyAsync(energies + start, buffer, count * sizeof(int), cudaMemcpyHostToDevice, streams[turn]);
        square<<<(count + threads - 1) / threads, threads, 0, streams[turn]>>>(energies + start, count);
    }
    cudaDeviceSynchronize();

    cudaStreamDestroy(streams[0]);
    cudaStreamDestroy(streams[1]);
    delete[] staging;
}
