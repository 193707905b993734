// Attention on tensor cores. A warp keeps its queries, their scores and their outputs in registers, and the
// keys and values pass by in shared memory. The scores never reach any memory.

#include <cuda_fp16.h>
#include <cuda_pipeline.h>

constexpr int DIMS = 64;
constexpr int WARPS = 4;
constexpr int BANDS = 2;  // a warp has this many bands of 16 queries
constexpr int KEYS = 64;  // in one tile
constexpr int THREADS = 32 * WARPS, QUERIES = 16 * BANDS * WARPS;
constexpr float SCALE = 1.44269504f / 8;  // exp(score / 8) is 2 to the power of score * SCALE

// Starts a copy of 16 bytes to shared memory. If `wanted` is false, it reads nothing and writes zeros.
__device__ void copy_async(half* to, const half* from, bool wanted) {
    unsigned address = __cvta_generic_to_shared(to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(wanted ? 16 : 0));
}

// A warp's share of 16 by 16 halves: four squares of 8 by 8, with two neighbouring halves of each in every lane.
struct Fragment {
    unsigned square[4];
};

// Reads a fragment from shared memory. Each lane gives the address of one row of one square.
__device__ Fragment load(const half* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.square[0]), "=r"(f.square[1]), "=r"(f.square[2]), "=r"(f.square[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row))));
    return f;
}

// The same, with each square transposed.
__device__ Fragment load_transposed(const half* row) {
    Fragment f;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.square[0]), "=r"(f.square[1]), "=r"(f.square[2]), "=r"(f.square[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row))));
    return f;
}

// sum += a * b, where a is 16 by 16 and b, two squares, is 16 by 8. A lane has columns 2 * (lane % 4) and the next
// of the sum: sum[0] and sum[1] in row lane / 4, and sum[2] and sum[3] eight rows further down.
__device__ void mma(float (&sum)[4], const Fragment& a, const unsigned* b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a.square[0]), "r"(a.square[1]), "r"(a.square[2]), "r"(a.square[3]), "r"(b[0]), "r"(b[1]));
}

// One instruction, where `exp2f` adds several for results that are too small to matter here.
__device__ float power_of_2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ unsigned to_halves(float first, float second) {
    half2 pair = __floats2half2_rn(first, second);
    return reinterpret_cast<unsigned&>(pair);
}

// A row is 16 bytes longer than its data, so that the eight rows of a square lie in different banks.
using Row = half[DIMS + 8];

// The block starts to copy ROWS vectors, of which only `count` exist. The others become zero.
template <int ROWS>
__device__ void fetch(Row* tile, const half* vectors, int count) {
    int row = threadIdx.x / 8, col = threadIdx.x % 8 * 8;
#pragma unroll
    for (int down = 0; down < ROWS; down += THREADS / 8) {
        copy_async(&tile[row + down][col], vectors + (row + down) * DIMS + col, row + down < count);
    }
}

__global__ void __launch_bounds__(THREADS, 2)
attend(const half* queries, const half* keys, const half* values, float* out, int nq, int nk) {
    extern __shared__ __align__(16) Row shared[];  // two tiles of keys, two of values, and the queries
    Row *key_tiles = shared, *value_tiles = shared + 2 * KEYS, *query_tile = shared + 4 * KEYS;
    int lane = threadIdx.x % 32, warp_top = threadIdx.x / 32 * 16 * BANDS;
    int head = blockIdx.y, top = blockIdx.x * QUERIES;

    auto start = [&](int first) {
        fetch<KEYS>(key_tiles + first % (2 * KEYS), keys + (head * nk + first) * DIMS, nk - first);
        fetch<KEYS>(value_tiles + first % (2 * KEYS), values + (head * nk + first) * DIMS, nk - first);
        __pipeline_commit();
    };
    fetch<QUERIES>(query_tile, queries + (head * nq + top) * DIMS, nq - top);
    start(0);
    __pipeline_wait_prior(0);
    __syncthreads();

    // Four lanes share a query, and a lane has a part of two queries in each band: q = 0 and q = 1 below.
    Fragment query[BANDS][DIMS / 16];
    float best[BANDS][2], total[BANDS][4] = {}, sum[BANDS][DIMS / 8][4] = {};
    for (int band = 0; band < BANDS; band++) {
        best[band][0] = best[band][1] = -INFINITY;
        for (int d = 0; d < DIMS / 16; d++) {
            query[band][d] = load(&query_tile[warp_top + 16 * band + lane % 16][16 * d + lane / 16 * 8]);
        }
    }

    for (int first = 0; first < nk; first += KEYS) {
        Row *key_tile = key_tiles + first % (2 * KEYS), *value_tile = value_tiles + first % (2 * KEYS);
        // One barrier says two things: this tile has arrived, and every warp has finished with the one before.
        __pipeline_wait_prior(0);
        __syncthreads();
        start(first + KEYS);
        if (top + warp_top >= nq) {
            continue;
        }

        float score[BANDS][KEYS / 8][4] = {};
#pragma unroll
        for (int d = 0; d < DIMS / 16; d++) {
#pragma unroll
            for (int j = 0; j < KEYS / 8; j += 2) {
                Fragment key = load(&key_tile[8 * j + lane / 16 * 8 + lane % 8][16 * d + lane / 8 % 2 * 8]);
                for (int band = 0; band < BANDS; band++) {
                    mma(score[band][j], query[band][d], &key.square[0]);
                    mma(score[band][j + 1], query[band][d], &key.square[2]);
                }
            }
        }
        if (first + KEYS > nk) {
#pragma unroll
            for (int j = 0; j < KEYS / 8; j++) {
                for (int e = 0; e < 4; e++) {
                    for (int band = 0; band < BANDS; band++) {
                        score[band][j][e] = first + 8 * j + lane % 4 * 2 + e % 2 < nk ? score[band][j][e] : -INFINITY;
                    }
                }
            }
        }

        // The online softmax: raise each query's best score, and shrink what was added up under the old one.
#pragma unroll
        for (int band = 0; band < BANDS; band++) {
#pragma unroll
            for (int q = 0; q < 2; q++) {
                float high = -INFINITY;
                for (auto& four : score[band]) {
                    high = fmaxf(high, fmaxf(four[2 * q], four[2 * q + 1]));
                }
                high = fmaxf(high, __shfl_xor_sync(0xffffffff, high, 1));
                high = fmaxf(high, __shfl_xor_sync(0xffffffff, high, 2));
                high = fmaxf(best[band][q], high * SCALE);
                float shrink = power_of_2(best[band][q] - high);
                best[band][q] = high;
                total[band][2 * q] *= shrink;
                for (auto& four : sum[band]) {
                    four[2 * q] *= shrink;
                    four[2 * q + 1] *= shrink;
                }
            }
        }

        // The sums of one product lie in the lanes just as the left side of the next one must.
#pragma unroll
        for (int j = 0; j < KEYS / 16; j++) {
            Fragment weight[BANDS];
#pragma unroll
            for (int band = 0; band < BANDS; band++) {
                for (int s = 0; s < 4; s++) {
                    float* pair = &score[band][2 * j + s / 2][s % 2 * 2];
                    weight[band].square[s] = to_halves(power_of_2(pair[0] * SCALE - best[band][s % 2]),
                                                       power_of_2(pair[1] * SCALE - best[band][s % 2]));
                }
                // A product with a matrix of ones adds up the weights.
                unsigned ones[2] = {to_halves(1, 1), to_halves(1, 1)};
                mma(total[band], weight[band], ones);
            }
#pragma unroll
            for (int d = 0; d < DIMS / 8; d += 2) {
                Fragment value = load_transposed(&value_tile[16 * j + lane % 16][8 * d + lane / 16 * 8]);
                for (int band = 0; band < BANDS; band++) {
                    mma(sum[band][d], weight[band], &value.square[0]);
                    mma(sum[band][d + 1], weight[band], &value.square[2]);
                }
            }
        }
    }
    __pipeline_wait_prior(0);

#pragma unroll
    for (int band = 0; band < BANDS; band++) {
#pragma unroll
        for (int q = 0; q < 2; q++) {
            int row = top + warp_top + 16 * band + 8 * q + lane / 4;
            if (row < nq) {
                float2* to = reinterpret_cast<float2*>(out + (head * nq + row) * DIMS) + lane % 4;
                float scale = 1 / total[band][2 * q];
                for (int d = 0; d < DIMS / 8; d++) {
                    to[4 * d] = {sum[band][d][2 * q] * scale, sum[band][d][2 * q + 1] * scale};
                }
            }
        }
    }
}
