// Managed objects and variables, mapped and registered memory, and a pipeline of chunks over three streams.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <vector>

struct Managed {
    void *operator new(size_t bytes) {
        void *memory;
        cudaMallocManaged(&memory, bytes);
        return memory;
    }
    void operator delete(void *memory) { cudaFree(memory); }
};
struct Link : Managed {
    int value;
    Link *next;
};
__managed__ int total = 100;

__global__ void follow(Link *link) {
    for (; link; link = link->next) total += link->value++;
}

__global__ void square(const int *in, int *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i] * in[i] % 1000;
}

__global__ void dawdle(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

int main() {
    Link *head = nullptr;
    for (int i = 0; i < 20; i++) head = new Link{{}, i, head};
    follow<<<1, 1>>>(head);
    cudaDeviceSynchronize();
    std::cout << total << ' ' << head->value << std::endl;
    delete head;

    const int n = 6000, chunk = 1000;
    int *pinned, *mapped, *device, *plain = (int *)aligned_alloc(4096, 8 * 4096), *twin;
    cudaHostAlloc(&pinned, n * sizeof(int), cudaHostAllocMapped);
    cudaHostGetDevicePointer(&mapped, pinned, 0);
    cudaHostRegister(plain, 8 * 4096, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&twin, plain, 0);
    std::iota(plain, plain + n, 0);
    int fewest, threads;
    cudaOccupancyMaxPotentialBlockSize(&fewest, &threads, square);
    square<<<2, threads>>>(twin, mapped, n);
    cudaStreamSynchronize(0);

    cudaStream_t streams[3];
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    for (auto &stream : streams) cudaStreamCreate(&stream);
    cudaMalloc(&device, n * sizeof(int));
    cudaEventRecord(start);
    for (int at = 0; at < n; at += chunk) {
        cudaStream_t stream = streams[at / chunk % 3];
        cudaMemcpyAsync(device + at, pinned + at, chunk * sizeof(int), cudaMemcpyHostToDevice, stream);
        square<<<2, 128, 0, stream>>>(device + at, device + at, chunk);
        dawdle<<<1, 1, 0, stream>>>(2000000);
        cudaMemcpyAsync(pinned + at, device + at, chunk * sizeof(int), cudaMemcpyDeviceToHost, stream);
    }
    cudaEventRecord(stop);
    while (cudaEventQuery(stop) == cudaErrorNotReady) {
    }
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    std::cout << std::accumulate(pinned, pinned + n, 0) << ' ' << (milliseconds > 0) << ' '
              << cudaGetErrorName(cudaGetLastError()) << '\n';
}
