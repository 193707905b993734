constexpr int MAX_CLUSTERS = 128;

// For each point and cluster, adds up the distances to the cluster's points and counts them. One thread a point.
__global__ void sum_distances(const float* points, const int* labels, int n, int dims, int k, float* sums,
                              int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    float sum[MAX_CLUSTERS] = {};
    int count[MAX_CLUSTERS] = {};

    for (int j = 0; j < n; j++) {
        if (j != i) {
            float squared = 0;
            for (int d = 0; d < dims; d++) {
                squared += pow(points[i * dims + d] - points[j * dims + d], 2);
            }
            sum[labels[j]] += sqrtf(squared);
            count[labels[j]]++;
        }
    }

    for (int c = 0; c < k; c++) {
        sums[i * k + c] = sum[c];
        counts[i * k + c] = count[c];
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
