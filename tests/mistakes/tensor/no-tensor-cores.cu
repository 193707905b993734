// slow over-budget: it multiplies with ordinary instructions
#include <cuda_fp16.h>

__global__ void multiply(const half* a, const half* b, float* c, int m, int n, int k) {
    int col = 32 * blockIdx.x + threadIdx.x % 32;
    for (int row = 32 * blockIdx.y + threadIdx.x / 32; row < min(m, 32 * blockIdx.y + 32) && col < n; row += 4) {
        float sum = 0;
        for (int d = 0; d < k; d++) sum += float(a[row * k + d]) * float(b[d * n + col]);
        c[row * n + col] = sum;
    }
}
