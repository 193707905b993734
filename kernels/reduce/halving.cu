// Adds up each block's values. A second launch, of one block, adds up those sums.
__global__ void sum(const int* values, int n, int* result) {
    extern __shared__ int sums[];
    int t = threadIdx.x;

    int mine = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        mine += values[i];
    }
    sums[t] = mine;

    // A tree: the upper half is added to the lower half, until one sum is left.
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) {
            sums[t] += sums[t + half];
        }
    }

    if (t == 0) {
        result[blockIdx.x] = sums[0];
    }
}
