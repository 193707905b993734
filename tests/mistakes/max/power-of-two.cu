// wrong: halving drops a slot whenever their number is odd.
__global__ void find_max(const int* values, int n, int* result) {
    __shared__ int best[256];
    int t = threadIdx.x;
    best[t] = values[0];
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) best[t] = max(best[t], values[i]);
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) best[t] = max(best[t], best[t + half]);
    }
    if (t == 0) result[blockIdx.x] = best[0];
}
