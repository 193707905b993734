// A tree in one shared array, which also works for blocks that are not a power of two. The shares hold the exponentials
// between the passes.
template <typename Join>
__device__ float reduce(float value, float* slots, Join join) {
    slots[threadIdx.x] = value;
    for (int gap = 512; gap > 0; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap && threadIdx.x + gap < blockDim.x) slots[threadIdx.x] = join(slots[threadIdx.x], slots[threadIdx.x + gap]);
    }
    __syncthreads();
    value = slots[0];
    __syncthreads();
    return value;
}

__global__ void softmax(const float* scores, float* shares, int cols) {
    __shared__ float slots[1024];
    size_t row = size_t(blockIdx.x) * cols;
    float top = -3.4e38f, sum = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) top = max(top, scores[row + i]);
    top = reduce(top, slots, [](float a, float b) { return max(a, b); });
    for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += shares[row + i] = __expf(scores[row + i] - top);
    sum = reduce(sum, slots, [](float a, float b) { return a + b; });
    for (int i = threadIdx.x; i < cols; i += blockDim.x) shares[row + i] *= 1 / sum;
}
