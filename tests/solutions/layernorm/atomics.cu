// Both sums are shared atomics, and the mean comes from a product with 1 / cols.
__global__ void layernorm(const float* x, const float* gain, const float* bias, float* y, int cols) {
    __shared__ float sums[2];
    int t = threadIdx.x, row = blockIdx.x * cols;
    if (t < 2) sums[t] = 0;
    __syncthreads();
    float each = 1.0f / cols, mine = 0;
    for (int i = t; i < cols; i += blockDim.x) mine += x[row + i];
    atomicAdd(&sums[0], mine);
    __syncthreads();
    float mean = sums[0] * each;
    mine = 0;
    for (int i = t; i < cols; i += blockDim.x) mine += (x[row + i] - mean) * (x[row + i] - mean);
    atomicAdd(&sums[1], mine);
    __syncthreads();
    float scale = 1 / sqrtf(sums[1] * each + 1e-5f);
    for (int i = t; i < cols; i += blockDim.x) y[row + i] = (x[row + i] - mean) * scale * gain[i] + bias[i];
}
