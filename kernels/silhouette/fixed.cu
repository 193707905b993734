constexpr int MAX_DIMS = 16;
constexpr int MAX_CLUSTERS = 16;
constexpr int THREADS = 64;

// For each point and cluster, adds up the distances to the cluster's points and counts them. One thread a point.
__global__ void sum_distances(const float* points, const int* labels, int n, int dims, int k, float* sums,
                              int* counts) {
    __shared__ float tile[THREADS][MAX_DIMS];
    __shared__ float sum[MAX_CLUSTERS][THREADS];  // a column for each thread
    __shared__ int count[MAX_CLUSTERS][THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;

    // Loops of a fixed length are unrolled, which lets `mine` live in registers. Unused dimensions are 0.
    float mine[MAX_DIMS];
    for (int d = 0; d < MAX_DIMS; d++) {
        mine[d] = i < n && d < dims ? points[i * dims + d] : 0;
    }
    for (int c = 0; c < k; c++) {
        sum[c][t] = 0;
        count[c][t] = 0;
    }

    for (int first = 0; first < n; first += THREADS) {
        // The block fetches 64 points together: neighbouring threads read neighbouring floats.
        int rows = min(THREADS, n - first);
        for (int at = t; at < rows * MAX_DIMS; at += THREADS) {
            int row = at / MAX_DIMS, d = at % MAX_DIMS;
            tile[row][d] = d < dims ? points[(first + row) * dims + d] : 0;
        }
        __syncthreads();

        for (int row = 0; row < rows; row++) {
            float squared = 0;
            for (int d = 0; d < MAX_DIMS; d++) {
                float apart = mine[d] - tile[row][d];
                squared += apart * apart;
            }
            int c = labels[first + row];
            sum[c][t] += sqrtf(squared);
            count[c][t] += first + row != i;
        }
        __syncthreads();
    }

    if (i < n) {
        for (int c = 0; c < k; c++) {
            sums[i * k + c] = sum[c][t];
            counts[i * k + c] = count[c][t];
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
