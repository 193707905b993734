// The search of the tuned stage, with its dot products on tensor cores. They multiply halves and add floats. A half
// has 11 significant bits, which hold this lesson's inputs exactly. Other inputs would be rounded, as TF32 rounds them.

#include <cuda_fp16.h>

constexpr int DIMS = 64;
constexpr int WARPS = 4;
constexpr int BANDS = 4;  // a warp keeps this many bands of 16 queries in registers

// A quarter of a vector, as pairs of halves. Four neighbouring lanes hold one vector. The order of the
// dimensions does not matter to a dot product, so each lane simply takes 16 in a row.
struct __align__(16) Quarter {
    half2 pair[DIMS / 8];
};

// Converts the vectors, and works out each one's -|v|²/2. The padding gets minus infinity, so it never wins.
__global__ void pack(const float2* vectors, int count, Quarter* packed, float* starts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool exists = i / 4 < count;
    Quarter quarter;
    float squares = 0;
    for (int p = 0; p < DIMS / 8; p++) {
        float2 pair = exists ? vectors[i * DIMS / 8 + p] : float2{};
        quarter.pair[p] = half2(pair.x, pair.y);
        squares += pair.x * pair.x + pair.y * pair.y;
    }
    packed[i] = quarter;
    squares += __shfl_xor_sync(0xffffffff, squares, 1);
    squares += __shfl_xor_sync(0xffffffff, squares, 2);
    if (i % 4 == 0) {
        starts[i / 4] = exists ? -squares / 2 : -INFINITY;
    }
}

// Adds the dot products of 16 queries with 8 vectors. A lane gives its quarters of queries lane / 4 (`upper`) and
// 8 + lane / 4 (`lower`), and of vector lane / 4. It gets those queries' sums with vectors 2 * (lane % 4) and the next.
__device__ void add_dots(float (&sum)[2][2], const Quarter& upper, const Quarter& lower, const Quarter& vector) {
    auto bits = [](const Quarter& quarter, int p) { return reinterpret_cast<const unsigned&>(quarter.pair[p]); };
    for (int p = 0; p < DIMS / 8; p++) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(sum[0][0]), "+f"(sum[0][1]), "+f"(sum[1][0]), "+f"(sum[1][1])
            : "r"(bits(upper, p)), "r"(bits(lower, p)), "r"(bits(vector, p)));
    }
}

// The nearest vector has the highest score, q·v - |v|²/2.
struct Match {
    float score = -INFINITY;
    int index = 0;
};

// The best match of the four lanes that share a query; the lowest index on a tie.
__device__ Match best_of_four(Match best) {
    for (int gap = 1; gap < 4; gap *= 2) {
        Match other = {__shfl_xor_sync(0xffffffff, best.score, gap), __shfl_xor_sync(0xffffffff, best.index, gap)};
        if (other.score > best.score || (other.score == best.score && other.index < best.index)) {
            best = other;
        }
    }
    return best;
}

__global__ void __launch_bounds__(32 * WARPS)
search(const Quarter* __restrict__ queries, int nq, const Quarter* __restrict__ database,
       const float2* __restrict__ starts, int nd, int* nearest) {
    int lane = threadIdx.x % 32, top = (blockIdx.x * WARPS + threadIdx.x / 32) * 16 * BANDS;
    if (top >= nq) {
        return;
    }
    Quarter query[2 * BANDS];
    Match best[2 * BANDS];
    for (int q = 0; q < 2 * BANDS; q++) {
        query[q] = queries[4 * (top + 8 * q) + lane];
    }

    // The warps of a multiprocessor read the same vectors at about the same time, so its cache serves most loads.
#pragma unroll 4
    for (int first = 0; first < nd; first += 8) {
        Quarter vector = database[4 * first + lane];
        float2 start = starts[first / 2 + lane % 4];
#pragma unroll
        for (int q = 0; q < 2 * BANDS; q += 2) {
            float score[2][2] = {{start.x, start.y}, {start.x, start.y}};
            add_dots(score, query[q], query[q + 1], vector);
            for (int e = 0; e < 4; e++) {
                if (score[e / 2][e % 2] > best[q + e / 2].score) {
                    best[q + e / 2] = {score[e / 2][e % 2], first + lane % 4 * 2 + e % 2};
                }
            }
        }
    }

    for (int q = 0; q < 2 * BANDS; q++) {
        int row = top + 8 * q + lane / 4;
        Match match = best_of_four(best[q]);
        if (lane % 4 == 0 && row < nq) {
            nearest[row] = match.index;
        }
    }
}

// The winners' distances, from the differences, which lose nothing to cancellation.
__global__ void measure(const float* queries, int nq, const float* database, const int* nearest, float* distances) {
    int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= nq) {
        return;
    }
    float distance = 0;
    for (int d = 0; d < DIMS; d++) {
        float difference = queries[query * DIMS + d] - database[nearest[query] * DIMS + d];
        distance += difference * difference;
    }
    distances[query] = distance;
}
