// Host code as the samples write it: device queries, legacy calls, timers, callbacks and threads.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <atomic>
#include <cassert>
#include <stdexcept>
#include <string>
#include <thread>

#include "../support.h"

template <class T> void check(T code, const char *call) {
    if (code) throw std::runtime_error(std::string(call) + ": " + cudaGetErrorName(code));
}
#define CHECK(call) check((call), #call)

namespace {
struct Body {
    float4 place;
    float3 speed;
};
__constant__ struct {
    float soften;
    int count;
} params;
__device__ const char *words[] = {"zero", "one"};
template <class T> __device__ T scale = T(2);

template <int TILE> __global__ void __launch_bounds__(TILE, 2) attract(const Body *in, int *out) {
    __shared__ float4 tile[TILE];
    int me = blockIdx.x * TILE + threadIdx.x;
    float pull = 0;
    for (int start = 0; start < params.count; start += TILE) {
        tile[threadIdx.x] = in[start + threadIdx.x].place;
        __syncthreads();
#pragma unroll 8
        for (int k = 0; k < TILE; k++)
            pull = fmaf(tile[k].w, 1 / sqrtf(fabsf(tile[k].x - in[me].place.x) + params.soften), pull);
        __syncthreads();
    }
    assert(pull > 0 && __isGlobal(in) && __isShared(tile) && __isConstant(&params));
    static __device__ int calls;
    out[me] = pull * scale<float> + words[me % 2][1] + (atomicAdd(&calls, 1) < 0);
}
} // namespace

int main() {
    int count, device = 0;
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceCount(&count));
    CHECK(cudaSetDevice(device));
    CHECK(cudaGetDeviceProperties(&properties, device));
    CHECK(cudaFree(0));
    CHECK(cudaProfilerStart());
    printf("%d %d\n", properties.warpSize, properties.maxThreadsPerBlock);
    std::vector<Body> bodies(128);
    for (Body &body : bodies) body.place = make_float4(next_random() % 50, 0, 0, 1 + next_random() % 5);
    decltype(params) host = {0.5f, 128};
    CHECK(cudaMemcpyToSymbol(params, &host, sizeof host));
    CHECK(cudaFuncSetCacheConfig(attract<64>, cudaFuncCachePreferShared));
    Body *in = upload(bodies);
    int *outs[2];
    std::atomic<int> finished{0};
    std::thread workers[2];
    for (int k : {0, 1})
        workers[k] = std::thread([&, k] {
            CHECK(cudaMallocAsync(&outs[k], 128 * sizeof(int), cudaStreamPerThread));
            attract<64><<<2, 64, 0, cudaStreamPerThread>>>(in, outs[k]);
            CHECK(cudaLaunchHostFunc(cudaStreamPerThread, [](void *data) { ++*(std::atomic<int> *)data; }, &finished));
        });
    for (auto &worker : workers) worker.join();
    while (finished < 2) std::this_thread::yield();
    show("first", outs[0], 128), show("second", outs[1], 128);
    CHECK(cudaProfilerStop());
}
