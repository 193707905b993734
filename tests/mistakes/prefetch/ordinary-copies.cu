// slow over-budget: the copies are not asynchronous
#include <cuda_pipeline.h>

constexpr int WIDTH = 12;  // floats in a record
constexpr int TILE = 128;  // records in a tile, and threads in a block

struct __align__(16) Record {
    float field[WIDTH];
};

// The block starts to copy the records from `first` on to a tile. Neighbouring threads take neighbouring 16 bytes.
__device__ void start_copy(Record* tile, const float* records, int first, int n) {
    for (int at = 4 * threadIdx.x; at < TILE * WIDTH; at += 4 * TILE) {
        if (first * WIDTH + at < n * WIDTH) {
            reinterpret_cast<float4*>(tile)[at / 4] = reinterpret_cast<const float4*>(records)[(first * WIDTH + at) / 4];
        }
    }
}

__device__ float dot(Record record, const Record& weights) {
    float sum = 0;
    for (int i = 0; i < WIDTH; i++) {
        sum += record.field[i] * weights.field[i];
    }
    return sum;
}

// The blocks take the tiles in turn. While a block works on one tile, its next tile is on its way.
__global__ void weigh(const float* records, const float* weights, float* scores, int n) {
    __shared__ Record tiles[2][TILE];
    Record weight = *reinterpret_cast<const Record*>(weights);
    int t = threadIdx.x, stride = gridDim.x * TILE, now = 0;

    start_copy(tiles[now], records, blockIdx.x * TILE, n);
    __pipeline_commit();
    for (int first = blockIdx.x * TILE; first < n; first += stride) {
        start_copy(tiles[1 - now], records, first + stride, n);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();

        if (first + t < n) {
            scores[first + t] = dot(tiles[now][t], weight);
        }
        __syncthreads();
        now = 1 - now;
    }
}
