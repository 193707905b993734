// wrong: the maximum starts at 0, so a row of low scores adds up to 0
// The sum of all the block's values, for every thread. `of_warp` is scratch: a float for each warp.
__device__ float block_sum(float value, float* of_warp) {
    for (int gap = 16; gap > 0; gap /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, gap);
    }
    if (threadIdx.x % 32 == 0) {
        of_warp[threadIdx.x / 32] = value;
    }
    __syncthreads();

    float total = 0;
    for (int warp = 0; warp < blockDim.x / 32; warp++) {
        total += of_warp[warp];
    }
    return total;
}

// The largest of all the block's values, in the same way.
__device__ float block_max(float value, float* of_warp) {
    for (int gap = 16; gap > 0; gap /= 2) {
        value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, gap));
    }
    if (threadIdx.x % 32 == 0) {
        of_warp[threadIdx.x / 32] = value;
    }
    __syncthreads();

    float largest = -INFINITY;
    for (int warp = 0; warp < blockDim.x / 32; warp++) {
        largest = fmaxf(largest, of_warp[warp]);
    }
    return largest;
}

// Each block turns one row of scores into shares that add up to 1.
__global__ void softmax(const float* scores, float* shares, int cols) {
    __shared__ float tops[32], sums[32];
    const float* in = scores + blockIdx.x * cols;
    float* out = shares + blockIdx.x * cols;

    float top = 0;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        top = fmaxf(top, in[col]);
    }
    top = block_max(top, tops);

    float sum = 0;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        sum += expf(in[col] - top);
    }
    sum = block_sum(sum, sums);

    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        out[col] = expf(in[col] - top) / sum;
    }
}
