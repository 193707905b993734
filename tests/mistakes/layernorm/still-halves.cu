// wrong: there are two passes, but the warps' sums are still halves
#include <cuda_fp16.h>

constexpr float EPSILON = 1e-5f;

// The sum of all the block's values, for every thread. `of_warp` is scratch: a number for each warp.
__device__ float block_sum(float value, half* of_warp) {
    for (int gap = 16; gap > 0; gap /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, gap);
    }
    if (threadIdx.x % 32 == 0) {
        of_warp[threadIdx.x / 32] = __float2half(value);
    }
    __syncthreads();

    float total = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++) {
        total += __half2float(of_warp[warp]);
    }
    return total;
}

// Each block shifts and scales one row to mean 0 and variance 1, and then applies each column's gain and bias.
__global__ void layernorm(const float* x, const float* gain, const float* bias, float* y, int cols) {
    __shared__ half sums[32], squares[32];
    const float* in = x + blockIdx.x * cols;
    float* out = y + blockIdx.x * cols;

    float sum = 0, square = 0;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        sum += in[col];
    }
    float mean = block_sum(sum, sums) / cols;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        square += (in[col] - mean) * (in[col] - mean);
    }
    float variance = block_sum(square, squares) / cols;

    float scale = rsqrtf(variance + EPSILON);
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        out[col] = (in[col] - mean) * scale * gain[col] + bias[col];
    }
}
