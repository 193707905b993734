// Follows the runtime's own headers. Brings back what CUDA 13 removed and most books and forum posts still use.
#pragma once
#pragma GCC system_header

#if CUDART_VERSION >= 13000 && defined(__cplusplus) && __cplusplus >= 201103L
extern "C" cudaError_t cudaThreadSynchronize();
extern "C" cudaError_t cudaThreadExit();

inline cudaError_t cudaMemPrefetchAsync(const void* start, size_t bytes, int device, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(start, bytes, cudaMemLocation{cudaMemLocationTypeDevice, {device}}, 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* start, size_t bytes, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(start, bytes, advice, cudaMemLocation{cudaMemLocationTypeDevice, {device}});
}

struct cudaDevicePropWithClocks : cudaDeviceProp {
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode;
    int singleToDoublePrecisionPerfRatio, maxTexture1DLinear, cooperativeMultiDeviceLaunch;
};

inline cudaError_t cudaGetDeviceProperties(cudaDevicePropWithClocks* out, int device) {
    if (cudaError_t code = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(out), device)) return code;
    cudaDeviceGetAttribute(&out->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&out->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&out->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&out->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    cudaDeviceGetAttribute(&out->singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
    out->maxTexture1DLinear = out->cooperativeMultiDeviceLaunch = 0;
    return cudaDeviceGetAttribute(&out->computeMode, cudaDevAttrComputeMode, device);
}
#define cudaDeviceProp cudaDevicePropWithClocks
#endif
