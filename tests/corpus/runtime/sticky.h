// Launches a kernel that fails, and shows which calls keep failing.
#include <cassert>

#include "show.h"

inline void after(void (*fail)(int*)) {
    int *d, *e, value;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaDeviceProp properties;
    cudaMalloc(&d, 16);
    cudaEventCreate(&event);
    fail<<<1, 1>>>(d);
    const cudaError_t code = cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorString(code));
    for (int i = 0; i < 2; i++) printf("last: %s\n", cudaGetErrorName(cudaGetLastError()));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&e, 16));
    SHOW(cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost));
    LAUNCH(fail<<<1, 1>>>(d));
    SHOW(cudaStreamCreate(&stream));
    SHOW(cudaEventRecord(event));
    SHOW(cudaFree(d));
    SHOW(cudaGetDeviceCount(&value));
    SHOW(cudaGetDevice(&value));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
    SHOW(cudaDeviceReset());
}
