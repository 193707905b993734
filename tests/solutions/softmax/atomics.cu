// The maximum only has to be near the true one, so a whole number will do. The last pass subtracts a logarithm.
__global__ void softmax(const float* scores, float* shares, int cols) {
    __shared__ int top;
    __shared__ float sum;
    const float* in = scores + blockIdx.x * cols;
    if (threadIdx.x == 0) {
        top = -1000;
        sum = 0;
    }
    __syncthreads();
    float mine = -1000;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) mine = fmaxf(mine, in[i]);
    atomicMax(&top, int(mine));
    __syncthreads();
    mine = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) mine += expf(in[i] - top);
    atomicAdd(&sum, mine);
    __syncthreads();
    float shift = top + logf(sum);
    for (int i = threadIdx.x; i < cols; i += blockDim.x) shares[blockIdx.x * cols + i] = expf(in[i] - shift);
}
