// Adds up each block's values. A second launch, of one block, adds up those sums.
__global__ void sum(const int* values, int n, int* result) {
    extern __shared__ int sums[];
    int t = threadIdx.x;

    int mine = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        mine += values[i];
    }
    sums[t] = mine;

    // A tree: first neighbours are added, then sums that are 2 apart, then 4 apart, and so on.
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0 && t + gap < blockDim.x) {
            sums[t] += sums[t + gap];
        }
    }

    if (t == 0) {
        result[blockIdx.x] = sums[0];
    }
}
