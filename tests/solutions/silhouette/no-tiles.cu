// No shared memory: a warp reads one other point at a time, which is a broadcast, and the sums are a small local array.
__global__ void sum_distances(const float* points, const int* labels, int n, int dims, int k, float* sums, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    atomicAdd(&counts[labels[i]], 1);
    float mine[16], sum[16] = {};
#pragma unroll
    for (int d = 0; d < 16; d++) mine[d] = d < dims ? points[i * dims + d] : 0;
    for (int j = 0; j < n; j++) {
        float squared = 0;
#pragma unroll
        for (int d = 0; d < 16; d++) {
            if (d < dims) squared += (mine[d] - points[j * dims + d]) * (mine[d] - points[j * dims + d]);
        }
        sum[labels[j]] += sqrtf(squared);
    }
    for (int c = 0; c < k; c++) sums[c * n + i] = sum[c];
}

__global__ void score(const int* labels, int n, int k, const float* sums, const int* counts, float* scores) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int own = labels[i];
    scores[i] = 0;
    if (counts[own] == 1 || counts[own] == n) return;
    float a = sums[own * n + i] / (counts[own] - 1), b = 1e30f;
    for (int c = 0; c < k; c++) {
        if (c != own && counts[c] != 0) b = min(b, sums[c * n + i] / counts[c]);
    }
    if (a != b) scores[i] = (b - a) / max(a, b);
}
