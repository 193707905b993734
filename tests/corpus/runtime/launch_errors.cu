// The codes that launches, devices, streams and events give at their edges.
#include "show.h"

__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void tiled(int* out) {
    __shared__ int tile[1024];
    tile[threadIdx.x] = 1;
    __syncthreads();
    if (out) *out = tile[threadIdx.x ^ 1];
}
void not_a_kernel() {}

int main() {
    LAUNCH(idle<<<0, 1>>>());
    LAUNCH(idle<<<1, 0>>>());
    LAUNCH(idle<<<1, 1025>>>());
    LAUNCH(idle<<<1, dim3(33, 32)>>>());
    LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(idle<<<dim3(1, 65536), 1>>>());
    LAUNCH(bounded<<<1, 65>>>());
    LAUNCH(idle<<<1, 1, 48 << 10>>>());
    LAUNCH(idle<<<1, 1, (48 << 10) + 1>>>());
    LAUNCH(tiled<<<1, 2, 45 << 10>>>(nullptr));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
    LAUNCH(tiled<<<1, 2, 100 << 10>>>(nullptr));
    LAUNCH(tiled<<<1, 2, 101 << 10>>>(nullptr));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 224 << 10));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 16));
    LAUNCH(idle<<<1, 1, 32>>>());
    SHOW(cudaLaunchKernel((void*)not_a_kernel, 1, 1, nullptr, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void*)idle, 100000, 1024, nullptr, 0, 0));

    cudaFuncAttributes a;
    SHOW(cudaFuncGetAttributes(&a, bounded));
    printf("threads %d ptx %d dynamic %d\n", a.maxThreadsPerBlock, a.ptxVersion, a.maxDynamicSharedSizeBytes);
    SHOW(cudaFuncGetAttributes(&a, tiled));
    printf("threads %d static %zu dynamic %d\n", a.maxThreadsPerBlock, a.sharedSizeBytes, a.maxDynamicSharedSizeBytes);
    for (int threads : {0, 1, 96, 1024, 1025})
        for (int shared : {0, 20000, 200000}) {
            int blocks = -1;
            cudaError_t code = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, threads, shared);
            printf("occupancy %d %d: %d %s\n", threads, shared, blocks, cudaGetErrorName(code));
        }
    cudaGetLastError();

    idle<<<0, 1>>>();
    SHOW(cudaDeviceSynchronize());
    int value;
    cudaDeviceProp properties;
    SHOW(cudaSetDevice(99));
    SHOW(cudaGetDeviceProperties(&properties, 99));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    size_t limit;
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    printf("heap %zu\n", limit);
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    printf("stack %zu\n", limit);
    SHOW(cudaDeviceGetLimit(&limit, cudaLimit(99)));

    cudaStream_t stream;
    cudaEvent_t start, stop, untimed;
    float time;
    int least, greatest;
    SHOW(cudaStreamCreateWithFlags(&stream, 8));
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -99));
    SHOW(cudaStreamGetPriority(stream, &value));
    printf("priorities %d %d %d\n", least, greatest, value);
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaEventCreateWithFlags(&start, 64));
    cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(stream, start));
    SHOW(cudaEventElapsedTime(&time, start, stop));
    cudaEventRecord(start), cudaEventRecord(untimed), cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&time, start, untimed));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    printf("%s | %s\n", cudaGetErrorName(cudaError_t(12345)), cudaGetErrorString(cudaError_t(12345)));
}

// flags: -arch=sm_75
