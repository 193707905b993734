// The block copies with cooperative groups, whose wait includes the barrier.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

__global__ void weigh(const float* records, const float* weights, float* scores, int n) {
    __shared__ __align__(16) float tile[128 * 12];
    auto block = cg::this_thread_block();
    for (int first = blockIdx.x * 128; first < n; first += gridDim.x * 128) {
        int count = min(128, n - first);
        cg::memcpy_async(block, tile, records + 12 * first, sizeof(float) * 12 * count);
        cg::wait(block);
        if (threadIdx.x < count) {
            float sum = 0;
            for (int f = 0; f < 12; f++) sum += tile[12 * threadIdx.x + f] * weights[f];
            scores[first + threadIdx.x] = sum;
        }
        block.sync();
    }
}
