// wrong: each tile uses its own top, so the rescaling overflows when the scores fall
#include <cuda_fp16.h>

constexpr int PAIRS = 32;  // a vector has 64 halves, which are read two at a time
constexpr int TILE = 32;   // keys in a tile
constexpr int WARPS = 4;

__device__ float warp_max(float value) {
    for (int gap = 16; gap > 0; gap /= 2) {
        value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, gap));
    }
    return value;
}

__device__ float warp_sum(float value) {
    for (int gap = 16; gap > 0; gap /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, gap);
    }
    return value;
}

// This lane's two numbers of one of a head's `count` vectors, or zeros if there is no such vector.
__device__ float2 read_pair(const half* vectors, int count, int vector) {
    const half2* of_head = reinterpret_cast<const half2*>(vectors) + blockIdx.y * count * PAIRS;
    return vector < count ? __half22float2(of_head[vector * PAIRS + threadIdx.x]) : float2{0, 0};
}

// Each warp takes one query. In a tile, each lane scores one key, and then adds up two numbers of every value.
__global__ void attend(const half* queries, const half* keys, const half* values, float* out, int nq, int nk) {
    __shared__ float2 query[WARPS][PAIRS], key[TILE][PAIRS + 1], value[TILE][PAIRS];
    int lane = threadIdx.x, warp = threadIdx.y;
    int row = blockIdx.x * WARPS + warp;
    query[warp][lane] = read_pair(queries, nq, row);

    float top = -INFINITY;  // the highest score so far
    float total = 0;        // the sum of the weights
    float2 sum = {0, 0};    // the sum of weight * value
    for (int first = 0; first < nk; first += TILE) {
        for (int j = warp; j < TILE; j += WARPS) {
            key[j][lane] = read_pair(keys, nk, first + j);
            value[j][lane] = read_pair(values, nk, first + j);
        }
        __syncthreads();

        float dot = 0;
        for (int p = 0; p < PAIRS; p++) {
            dot += query[warp][p].x * key[lane][p].x + query[warp][p].y * key[lane][p].y;
        }
        float score = first + lane < nk ? dot / 8 : -INFINITY;

        float new_top = warp_max(score);
        float shrink = expf(top - new_top);
        float weight = expf(score - new_top);
        top = new_top;
        total = total * shrink + warp_sum(weight);
        sum = {sum.x * shrink, sum.y * shrink};
        for (int j = 0; j < TILE; j++) {
            float its_weight = __shfl_sync(0xffffffff, weight, j);
            sum = {sum.x + its_weight * value[j][lane].x, sum.y + its_weight * value[j][lane].y};
        }
        __syncthreads();
    }

    if (row < nq) {
        reinterpret_cast<float2*>(out)[(blockIdx.y * nq + row) * PAIRS + lane] = {sum.x / total, sum.y / total};
    }
}
