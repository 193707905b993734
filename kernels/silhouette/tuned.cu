// Silhouette scores with the points grouped by cluster first. A block then sums distances to one
// cluster only, so each sum is a register, and the inner loop is almost nothing but multiply-adds.

constexpr int MAX_DIMS = 16;
constexpr int THREADS = 128;
constexpr int BATCH = 6;   // points that a thread keeps in registers
constexpr int LOADS = 16;  // labels that a thread asks for before it waits for the first

// One warp for each cluster lists its points in `members[cluster][]`. A vote tells each lane how many
// before it have one too, which keeps the list in order, and so the sums the same in every run.
__global__ void group(const int* __restrict__ labels, int n, int* __restrict__ members, int* sizes) {
    int c = blockIdx.x, lane = threadIdx.x, size = 0;
    for (int first = 0; first < n; first += LOADS * 32) {
        int label[LOADS];
        for (int load = 0; load < LOADS; load++) {
            int i = first + load * 32 + lane;
            label[load] = i < n ? labels[i] : -1;
        }
        for (int load = 0; load < LOADS; load++) {
            unsigned votes = __ballot_sync(0xffffffff, label[load] == c);
            if (label[load] == c) {
                members[c * n + size + __popc(votes & ((1u << lane) - 1))] = first + load * 32 + lane;
            }
            size += __popc(votes);
        }
    }
    if (lane == 0) {
        sizes[c] = size;
    }
}

// Aligned, it moves 16 bytes at a time.
struct __align__(16) Point {
    float x[MAX_DIMS];
    float square;  // its dot product with itself
};

__device__ float dot(const Point& a, const Point& b) {
    float sum = 0;
    for (int d = 0; d < MAX_DIMS; d++) {
        sum = fmaf(a.x[d], b.x[d], sum);
    }
    return sum;
}

// |a - b|² = |a|² + |b|² - 2 a·b takes one instruction a dimension, where the differences take two.
// Rounding may leave it just below 0. `sqrtf` would spend several more instructions on the last bit.
__device__ float distance(const Point& a, const Point& b) {
    float root, squared = fabsf(a.square + b.square - 2 * dot(a, b));
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(squared));
    return root;
}

// Leaves in `sums[cluster][point]` the sum of the point's distances to the members of cluster blockIdx.y.
__global__ void sum_distances(const float* __restrict__ points, int n, int dims, const int* __restrict__ members,
                              const int* sizes, float* sums) {
    int t = threadIdx.x, c = blockIdx.y, size = sizes[c];
    if (size == 0) {
        return;
    }
    // Far from the origin, `distance` would subtract large, nearly equal numbers. So move the origin into the cluster.
    int origin = members[c * n];
    auto read = [=](int i) {
        Point point;
        for (int d = 0; d < MAX_DIMS; d++) {
            point.x[d] = i < n && d < dims ? points[i * dims + d] - points[origin * dims + d] : 0;
        }
        point.square = dot(point, point);
        return point;
    };

    int first_point = blockIdx.x * BATCH * THREADS + t;
    Point mine[BATCH];
    float sum[BATCH] = {};
#pragma unroll
    for (int p = 0; p < BATCH; p++) {
        mine[p] = read(first_point + p * THREADS);
    }

    __shared__ Point tile[THREADS];
    for (int first = 0; first < size; first += THREADS) {
        int rows = min(THREADS, size - first);
        if (t < rows) {
            tile[t] = read(members[c * n + first + t]);
        }
        __syncthreads();

        // All the time goes here. The lanes read the same member, and each uses it for its whole batch.
#pragma unroll 2
        for (int row = 0; row < rows; row++) {
            Point member = tile[row];
            for (int p = 0; p < BATCH; p++) {
                sum[p] += distance(mine[p], member);
            }
        }
        __syncthreads();
    }

    for (int p = 0; p < BATCH; p++) {
        int i = first_point + p * THREADS;
        if (i < n) {
            sums[c * n + i] = sum[p];
        }
    }
}

// A point's distance to itself is exactly 0, so its own cluster's sum is already the sum over the others.
__global__ void score(const int* labels, int n, int k, const float* sums, const int* sizes, float* scores) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    int own = labels[i];
    float a = sums[own * n + i] / (sizes[own] - 1), b = INFINITY;
    for (int c = 0; c < k; c++) {
        if (c != own && sizes[c] > 0) {
            b = fminf(b, sums[c * n + i] / sizes[c]);
        }
    }
    float s = (b - a) / fmaxf(a, b);
    scores[i] = isnan(s) ? 0 : s;  // alone in its cluster, or no other cluster, or a = b = 0
}
