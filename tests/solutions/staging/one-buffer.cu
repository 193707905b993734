// One buffer, and a stream each for copies and kernels. The host waits for a copy only when it needs the buffer again.
#include <algorithm>

__global__ void square(int* values, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] *= values[i];
}

void upload_energies(const int* samples, int* energies, int n, int chunk) {
    int* buffer;
    cudaHostAlloc(&buffer, chunk * sizeof(int), cudaHostAllocDefault);
    cudaStream_t copies, kernels;
    cudaStreamCreate(&copies);
    cudaStreamCreate(&kernels);
    cudaEvent_t copied;
    cudaEventCreateWithFlags(&copied, cudaEventDisableTiming);
    for (int start = 0; start < n; start += chunk) {
        int count = std::min(chunk, n - start);
        cudaEventSynchronize(copied);
        std::copy_n(samples + start, count, buffer);
        cudaMemcpyAsync(energies + start, buffer, count * sizeof(int), cudaMemcpyHostToDevice, copies);
        cudaEventRecord(copied, copies);
        cudaStreamWaitEvent(kernels, copied);
        square<<<1, 128, 0, kernels>>>(energies + start, count);
    }
    cudaEventSynchronize(copied);
    cudaFreeHost(buffer);
}
