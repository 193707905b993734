// The instruction itself, with every lane gathering its own halves. A warp makes 32 rows by 8 columns.
#include <cuda_fp16.h>

__device__ unsigned two(const half* first, int apart) { return __half_as_ushort(first[0]) | __half_as_ushort(first[apart]) << 16; }

__global__ void multiply(const half* a, const half* b, float* c, int m, int n, int k) {
    int group = threadIdx.x % 32 / 4, pair = threadIdx.x % 4 * 2, left = 32 * blockIdx.x + threadIdx.x / 32 * 8;
    for (int top = 32 * blockIdx.y; top < min(m, 32 * blockIdx.y + 32) && left < n; top += 16) {
        float sum[4] = {};
        for (int d = pair; d < k; d += 8) {
            asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                : "r"(two(&a[(top + group) * k + d], 1)), "r"(two(&a[(top + group + 8) * k + d], 1)),
                  "r"(two(&b[d * n + left + group], n)));
        }
        for (int e = 0; e < 4; e++) c[(top + group + e / 2 * 8) * n + left + pair + e % 2] = sum[e];
    }
}
