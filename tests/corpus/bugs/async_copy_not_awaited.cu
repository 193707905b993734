// The result of an asynchronous copy is read before its stream is waited for.
// expect: data-race
#include "../support.h"

__global__ void count_up(int *out) { out[threadIdx.x] = threadIdx.x + 1; }

int main() {
    int *device = unwritten<int>(32), *pinned;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocHost(&pinned, 32 * sizeof(int));
    count_up<<<1, 32, 0, stream>>>(device);
    cudaMemcpyAsync(pinned, device, 32 * sizeof(int), cudaMemcpyDeviceToHost, stream);
#ifdef FIXED
    cudaStreamSynchronize(stream);
#endif
    printf("%d\n", pinned[9]); // FAULT
}
