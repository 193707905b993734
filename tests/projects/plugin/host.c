// Opens a library of kernels after it has begun to use the device.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    struct cudaDeviceProp device;
    void* squares;
    cudaMalloc(&squares, 8 * sizeof(int));
    int (*sum_squares)(void*, int) = dlsym(dlopen("libsquares.so", RTLD_NOW), "sum_squares");
    cudaGetDeviceProperties(&device, 0);
    printf("%d on sm_%d%d\n", sum_squares(squares, 8), device.major, device.minor);
}
