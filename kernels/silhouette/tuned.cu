// Silhouette scores with the points grouped by cluster first. A block then sums distances to one cluster only, so each
// sum is a register. The distances come from dot products, |a - b|² = |a|² + |b|² - 2 a·b, which tensor cores compute.

#include <cuda_fp16.h>

constexpr int THREADS = 128;
constexpr int BANDS = 4;   // a warp keeps this many bands of 16 points in registers
constexpr int TILE = 128;  // members of the cluster in shared memory at a time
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

// Four of a point's 16 coordinates; four neighbouring lanes hold one point. Tensor cores multiply halves, which have
// 11 bits. So a coordinate is kept as two: the nearest half, and what is left over. Together they have 22 bits.
struct __align__(16) Quarter {
    half2 high[2], low[2];
};

// Adds to the dot products of 16 points with 8 members. A lane gives two coordinates of points lane / 4 (`upper`) and
// 8 + lane / 4 (`lower`), and of member lane / 4. It gets those points' sums with members 2 * (lane % 4) and the next.
__device__ void add_dots(float (&sum)[2][2], half2 upper, half2 lower, half2 member) {
    auto bits = [](half2 pair) { return reinterpret_cast<unsigned&>(pair); };
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sum[0][0]), "+f"(sum[0][1]), "+f"(sum[1][0]), "+f"(sum[1][1])
        : "r"(bits(upper)), "r"(bits(lower)), "r"(bits(member)));
}

__device__ float sum_of_four_lanes(float value) {
    value += __shfl_xor_sync(0xffffffff, value, 1);
    return value + __shfl_xor_sync(0xffffffff, value, 2);
}

// `sqrtf` would spend several more instructions on the last bit.
__device__ float quick_root(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// Leaves in `sums[cluster][point]` the sum of the point's distances to the members of cluster blockIdx.y.
__global__ void __launch_bounds__(THREADS)
sum_distances(const float* __restrict__ points, int n, int dims, const int* __restrict__ members, const int* sizes,
              float* sums) {
    int t = threadIdx.x, lane = t % 32, c = blockIdx.y, size = sizes[c];
    if (size == 0) {
        return;
    }
    // Far from the origin, the formula would subtract large, nearly equal numbers. So move the origin into the cluster.
    int origin = members[c * n];
    // Reads this lane's quarter of point i, and returns the point's -|a|²/2. That is made a millionth smaller, which
    // is about the rounding error of a·b, so that equal points are at a distance of 0.
    auto read = [=](int i, Quarter& quarter) {
        auto coordinate = [=](int d) { return d < dims ? points[i * dims + d] - points[origin * dims + d] : 0; };
        float square = 0;
        for (int p = 0; p < 2; p++) {
            float x = coordinate(lane % 4 * 4 + 2 * p), y = coordinate(lane % 4 * 4 + 2 * p + 1);
            quarter.high[p] = half2(x, y);
            float2 high = __half22float2(quarter.high[p]);
            quarter.low[p] = half2(x - high.x, y - high.y);
            float2 low = __half22float2(quarter.low[p]);
            square += (high.x + low.x) * (high.x + low.x) + (high.y + low.y) * (high.y + low.y);
        }
        return sum_of_four_lanes(square) * -0.4999995f;
    };

    int first_point = (blockIdx.x * THREADS + t) / 32 * 16 * BANDS + lane / 4;
    Quarter mine[2 * BANDS];
    float my_start[2 * BANDS], sum[2 * BANDS] = {};
#pragma unroll
    for (int p = 0; p < 2 * BANDS; p++) {
        my_start[p] = read(min(first_point + 8 * p, n - 1), mine[p]);
    }

    __shared__ Quarter tile[4 * TILE];
    __shared__ __align__(8) float starts[TILE];
    for (int first = 0; first < size; first += TILE) {
        int rows = min(TILE, size - first);
        for (int top = 0; top < rows; top += THREADS / 4) {
            int row = top + t / 4;
            Quarter quarter;
            float start = read(row < rows ? members[c * n + first + row] : origin, quarter);
            tile[4 * top + t] = quarter;
            if (t % 4 == 0) {
                starts[row] = row < rows ? start : INFINITY;  // which makes the padding's distances 0
            }
        }
        __syncthreads();

        // Nearly all the time goes here, and most of it to the square roots.
#pragma unroll 1
        for (int row = 0; row < rows; row += 8) {
            Quarter member = tile[4 * row + lane];
            float2 start = reinterpret_cast<float2*>(&starts[row])[lane % 4];
#pragma unroll
            for (int p = 0; p < 2 * BANDS; p += 2) {
                // This ends as -|a - b|²/2. The product of two low parts is too small to matter.
                float pair[2][2] = {{my_start[p] + start.x, my_start[p] + start.y},
                                    {my_start[p + 1] + start.x, my_start[p + 1] + start.y}};
                for (int h = 0; h < 2; h++) {
                    add_dots(pair, mine[p].high[h], mine[p + 1].high[h], member.high[h]);
                    add_dots(pair, mine[p].high[h], mine[p + 1].high[h], member.low[h]);
                    add_dots(pair, mine[p].low[h], mine[p + 1].low[h], member.high[h]);
                }
                for (int e = 0; e < 4; e++) {
                    sum[p + e / 2] += quick_root(fmaxf(-pair[e / 2][e % 2], 0));
                }
            }
        }
        __syncthreads();
    }

    for (int p = 0; p < 2 * BANDS; p++) {
        float all = sum_of_four_lanes(sum[p]) * sqrtf(2);
        if (lane % 4 == 0 && first_point + 8 * p < n) {
            sums[c * n + first_point + 8 * p] = all;
        }
    }
}

// A point's distance to itself is 0, so its own cluster's sum is already the sum over the others.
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
