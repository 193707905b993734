// Memory access patterns, one a line, each made once by a single warp. counters.py reads their cost off
// a GPU, and tests/it/counters.rs compares the simulator's counts for the same lines.

#include <cstdio>
#include <vector>

constexpr int WORDS = 32 * 33;

__device__ __align__(128) float buffer[WORDS];
extern __shared__ __align__(16) float tile[];

template <typename T>
__device__ T* global() { return reinterpret_cast<T*>(buffer); }

template <typename T>
__device__ T* shared() { return reinterpret_cast<T*>(tile); }

// Memory holds zeros, so this never stores; but the compiler can't know, and keeps the load.
__device__ void keep(float value) {
    if (value != 0) buffer[0] = 0;
}
__device__ void keep(float2 value) { keep(value.x + value.y); }
__device__ void keep(float4 value) { keep(value.x + value.y + value.z + value.w); }

// Costs no bank conflict and no sector.
__device__ void clear_tile() {
    for (int row = 0; row < WORDS / 32; row++) tile[row * 32 + threadIdx.x] = blockIdx.x;
    __syncthreads();
}

// Unlike `tile`, this has no more alignment in the PTX than a float needs.
__device__ float* small_array() {
    __shared__ float array[64];
    array[threadIdx.x] = array[threadIdx.x + 32] = blockIdx.x;
    __syncthreads();
    return array;
}

std::vector<void (*)()> kernels;

#define PATTERN(name, ...)           \
    __global__ void name() {         \
        unsigned lane = threadIdx.x; \
        clear_tile();                \
        __VA_ARGS__;                 \
    }                                \
    auto name##_listed = kernels.emplace_back(name);

PATTERN(global_coalesced, keep(global<float>()[lane]))
PATTERN(global_reversed, keep(global<float>()[31 - lane]))
PATTERN(global_shifted, keep(global<float>()[lane + 1]))
PATTERN(global_stride_2, keep(global<float>()[lane * 2]))
PATTERN(global_stride_3, keep(global<float>()[lane * 3]))
PATTERN(global_column, keep(global<float>()[lane * 32]))
PATTERN(global_broadcast, keep(global<float>()[lane / 32]))
PATTERN(global_few_lanes, if (lane < 9) keep(global<float>()[lane]))
PATTERN(global_bytes, keep(global<char>()[lane]))
PATTERN(global_float2, keep(global<float2>()[lane]))
PATTERN(global_float2_broadcast, keep(global<float2>()[lane / 32]))
PATTERN(global_float4, keep(global<float4>()[lane]))
PATTERN(global_float4_broadcast, keep(global<float4>()[lane / 32]))
PATTERN(global_float4_repeated, keep(global<float4>()[lane % 8]))
PATTERN(global_store, global<float>()[lane] = 0)
PATTERN(global_store_stride_8, global<float>()[lane * 8] = 0)
PATTERN(global_store_float4, global<float4>()[lane] = float4{})
PATTERN(global_atomic_row, atomicAdd(&global<int>()[lane], 0))
PATTERN(global_atomic_column, atomicAdd(&global<int>()[lane * 32], 0))

PATTERN(shared_row, keep(shared<float>()[lane]))
PATTERN(shared_stride_2, keep(shared<float>()[lane * 2]))
PATTERN(shared_stride_3, keep(shared<float>()[lane * 3]))
PATTERN(shared_stride_8, keep(shared<float>()[lane * 8]))
PATTERN(shared_column, keep(shared<float>()[lane * 32]))
PATTERN(shared_padded_column, keep(shared<float>()[lane * 33]))
PATTERN(shared_broadcast, keep(shared<float>()[lane / 32]))
PATTERN(shared_two_broadcasts, keep(shared<float>()[lane % 2 * 32]))
PATTERN(shared_few_lanes, if (lane < 9) keep(shared<float>()[lane * 32]))
PATTERN(shared_bytes, keep(shared<char>()[lane]))
PATTERN(shared_float2, keep(shared<float2>()[lane]))
PATTERN(shared_float2_stride_2, keep(shared<float2>()[lane * 2]))
PATTERN(shared_float2_column, keep(shared<float2>()[lane * 16]))
PATTERN(shared_float2_broadcast, keep(shared<float2>()[lane / 32]))
PATTERN(shared_float2_repeated, keep(shared<float2>()[lane % 16]))
PATTERN(shared_float2_pairs, keep(shared<float2>()[lane / 2]))
PATTERN(shared_float2_halves, keep(shared<float2>()[lane / 16 * 16]))
PATTERN(shared_float2_alternating, keep(shared<float2>()[lane % 2 * 16]))
PATTERN(shared_float2_transposed, keep(shared<float2>()[lane % 2 * 16 + lane / 2]))
PATTERN(shared_float4, keep(shared<float4>()[lane]))
PATTERN(shared_float4_stride_2, keep(shared<float4>()[lane * 2]))
PATTERN(shared_float4_column, keep(shared<float4>()[lane * 8]))
PATTERN(shared_float4_padded_column, keep(shared<float4>()[lane % 16 * 9]))
PATTERN(shared_float4_broadcast, keep(shared<float4>()[lane / 32]))
PATTERN(shared_float4_repeated, keep(shared<float4>()[lane % 8]))
PATTERN(shared_float4_pairs, keep(shared<float4>()[lane / 2]))
PATTERN(shared_float4_halves, keep(shared<float4>()[lane / 16 * 8]))
PATTERN(shared_float4_quarters, keep(shared<float4>()[lane / 8 * 8]))
PATTERN(shared_float4_alternating, keep(shared<float4>()[lane % 2 * 8]))
PATTERN(shared_float4_fours, keep(shared<float4>()[lane % 4 * 8]))
PATTERN(shared_float4_transposed, keep(shared<float4>()[lane % 4 * 8 + lane / 4]))
PATTERN(shared_float4_half_paired, keep(shared<float4>()[lane < 16 ? lane / 8 * 8 : lane]))
PATTERN(shared_float4_few_lanes, if (lane < 9) keep(shared<float4>()[lane * 8]))
PATTERN(shared_store_column, shared<float>()[lane * 32] = 0)
PATTERN(shared_store_float2, shared<float2>()[lane] = float2{})
PATTERN(shared_store_float2_stride_2, shared<float2>()[lane * 2] = float2{})
PATTERN(shared_store_float4, shared<float4>()[lane] = float4{})
PATTERN(shared_store_float4_column, shared<float4>()[lane * 8] = float4{})
PATTERN(shared_store_float4_transposed, shared<float4>()[lane % 4 * 8 + lane / 4] = float4{})
PATTERN(shared_atomic_column, atomicAdd(&shared<int>()[lane * 32], lane))
PATTERN(shared_atomic_one_word, atomicAdd(&shared<int>()[lane / 32], 1))
PATTERN(shared_atomic_two_words, atomicAdd(&shared<int>()[lane % 2], lane))
PATTERN(shared_neighbours, float* s = small_array(); keep(s[lane * 2] + s[lane * 2 + 1]))

int main() {
    for (auto kernel : kernels) kernel<<<1, 32, sizeof buffer>>>();
    cudaDeviceSynchronize();
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
