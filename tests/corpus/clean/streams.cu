// Orders work with streams, events, host functions and the default stream, from two host threads.
#include <cstdio>
#include <thread>

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void say(const int* number) { printf("device sees %d\n", *number); }
__managed__ int shared_total = 5;
__device__ int counter = 7;
__global__ void bump() { shared_total += ++counter; }

static void CUDART_CB report(void* number) { printf("host function sees %d\n", *(int*)number); }
static void CUDART_CB callback(cudaStream_t, cudaError_t status, void* flag) { *(int*)flag = 1 + status; }

int main() {
    int *d, *pinned, result, called = 0;
    cudaStream_t a, b, apart;
    cudaEvent_t start, ready;
    cudaStreamCreate(&a), cudaStreamCreate(&b), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&start), cudaEventCreate(&ready);
    cudaMallocHost(&pinned, sizeof(int));
    cudaMallocAsync(&d, sizeof(int), a);

    int seed = 1;
    cudaEventRecord(start, a);
    cudaMemcpyAsync(d, &seed, sizeof seed, cudaMemcpyHostToDevice, a);
    seed = 9;  // Pageable memory has been read by the time that the call returns.
    append<<<1, 1, 0, a>>>(d, 2);
    append<<<1, 1>>>(d, 3);
    append<<<1, 1, 0, b>>>(d, 4);
    cudaEventRecord(ready, b);
    cudaStreamWaitEvent(apart, ready);
    append<<<1, 1, 0, apart>>>(d, 5);
    cudaMemcpyAsync(pinned, d, sizeof(int), cudaMemcpyDeviceToHost, apart);
    cudaLaunchHostFunc(apart, report, pinned);
    cudaStreamAddCallback(apart, callback, &called, 0);
    while (cudaStreamQuery(apart) == cudaErrorNotReady) {}
    float time = -1;
    cudaEventElapsedTime(&time, start, ready);
    printf("called %d, time passed %d, %s\n", called, time > 0, cudaGetErrorName(cudaGetLastError()));

    std::thread([&] {
        append<<<1, 1, 0, cudaStreamPerThread>>>(d, 6);
        cudaMemcpyAsync(&result, d, sizeof result, cudaMemcpyDeviceToHost, cudaStreamPerThread);
        cudaStreamSynchronize(cudaStreamPerThread);
    }).join();
    printf("thread sees %d\n", result);
    say<<<1, 1>>>(d);
    printf("launched\n");
    cudaDeviceSynchronize();
    cudaFreeAsync(d, a);
    cudaStreamDestroy(a);

    alignas(4096) static int registered[1024] = {4};
    cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&d, registered, 0);
    append<<<1, 1>>>(d, 2);
    shared_total++;
    bump<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("registered %d, managed %d\n", registered[0], shared_total);
    cudaHostUnregister(registered);

    cudaDeviceReset();
    cudaMemcpyFromSymbol(&result, counter, sizeof result);
    printf("after a reset %d, %s\n", result, cudaGetErrorName(cudaGetLastError()));
}
