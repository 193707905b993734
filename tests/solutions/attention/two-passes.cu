// No tiles and no rescaling: a warp goes through the keys once for the highest score, and once more for the sums.
#include <cuda_fp16.h>

__global__ void attend(const half* queries, const half* keys, const half* values, float* out, int nq, int nk) {
    int row = blockIdx.x * 4 + threadIdx.y, lane = threadIdx.x;
    if (row >= nq) return;
    row += blockIdx.y * nq;
    keys += blockIdx.y * nk * 64;
    values += blockIdx.y * nk * 64;
    float first = queries[64 * row + lane], second = queries[64 * row + 32 + lane];
    auto score = [&](int j) {
        float dot = first * float(keys[64 * j + lane]) + second * float(keys[64 * j + 32 + lane]);
        for (int gap = 1; gap < 32; gap *= 2) dot += __shfl_xor_sync(0xffffffff, dot, gap);
        return dot * 0.125f;
    };
    float top = -1e30f, total = 0, low = 0, high = 0;
    for (int j = 0; j < nk; j++) top = fmaxf(top, score(j));
    for (int j = 0; j < nk; j++) {
        float weight = __expf(score(j) - top);
        total += weight;
        low += weight * float(values[64 * j + lane]);
        high += weight * float(values[64 * j + 32 + lane]);
    }
    out[64 * row + lane] = low / total;
    out[64 * row + 32 + lane] = high / total;
}
