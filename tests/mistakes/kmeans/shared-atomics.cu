// nondeterministic: float atomics come in any order in shared memory too.
__global__ void assign(const float* pixels, int n, const float* centres, int k, int* labels, float* sums, int* sizes) {
    __shared__ float ours[3][16];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (t < k) ours[0][t] = ours[1][t] = ours[2][t] = 0;
    __syncthreads();
    if (i < n) {
        int best = 0;
        float least = INFINITY;
        for (int c = 0; c < k; c++) {
            float distance = 0;
            for (int d = 0; d < 3; d++) distance += (pixels[3 * i + d] - centres[3 * c + d]) * (pixels[3 * i + d] - centres[3 * c + d]);
            if (distance < least) least = distance, best = c;
        }
        labels[i] = best;
        atomicAdd(&sizes[best], 1);
        for (int d = 0; d < 3; d++) atomicAdd(&ours[d][best], pixels[3 * i + d]);
    }
    __syncthreads();
    for (int d = 0; d < 3 && t < k; d++) sums[3 * (blockIdx.x * k + t) + d] = ours[d][t];
}

__global__ void update(const float* sums, const int* sizes, int blocks, int k, float* centres, int* counts) {
    int c = threadIdx.x;
    counts[c] = sizes[c];
    for (int d = 0; d < 3 && sizes[c] > 0; d++) {
        float total = 0;
        for (int b = 0; b < blocks; b++) total += sums[3 * (b * k + c) + d];
        centres[3 * c + d] = total / sizes[c];
    }
}
