// slow over-budget: the three slips are mended, and every pair still pays two atomics.
constexpr int MAX_DIMS = 16;
constexpr int SIDE = 8;  // a block of 64 threads takes 8 x 8 pairs at a time

// For each point and cluster, adds up the distances to the cluster's points and counts them. One thread a pair.
__global__ void sum_distances(const float* points, const int* labels, int n, int dims, int k, float* sums,
                              int* counts) {
    __shared__ float these[SIDE * MAX_DIMS], those[SIDE * MAX_DIMS];
    int row = threadIdx.x / SIDE, column = threadIdx.x % SIDE;

    for (int top = blockIdx.x * SIDE; top < n; top += gridDim.x * SIDE) {
        for (int left = blockIdx.y * SIDE; left < n; left += gridDim.y * SIDE) {
            for (int d = column; d < dims; d += SIDE) {
                these[row * MAX_DIMS + d] = top + row < n ? points[(top + row) * dims + d] : 0;
                those[row * MAX_DIMS + d] = left + row < n ? points[(left + row) * dims + d] : 0;
            }
            __syncthreads();

            int i = top + row, j = left + column;
            if (i < n && j < n && i != j) {
                float squared = 0;
                for (int d = 0; d < dims; d++) {
                    float apart = these[row * MAX_DIMS + d] - those[column * MAX_DIMS + d];
                    squared += apart * apart;
                }
                atomicAdd(&sums[i * k + labels[j]], sqrtf(squared));
                atomicAdd(&counts[i * k + labels[j]], 1);
            }
            __syncthreads();
        }
    }
}

// Scores each point from its mean distance to its own cluster, a, and to the closest other cluster, b.
__global__ void score(const int* labels, int n, int k, const float* sums, const int* counts, float* scores) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float a = NAN, b = INFINITY;
    for (int c = 0; c < k; c++) {
        if (counts[i * k + c] > 0) {
            float mean = sums[i * k + c] / counts[i * k + c];
            if (c == labels[i]) {
                a = mean;
            } else {
                b = fminf(b, mean);
            }
        }
    }
    float s = (b - a) / fmaxf(a, b);
    scores[i] = isnan(s) ? 0 : s;  // alone in its cluster, or no other cluster, or a = b = 0
}
