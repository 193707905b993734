// wrong data-race: never waits for its asynchronous copies.
#include <cuda_pipeline.h>

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float A[16][16], B[16][16];
    int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float s = 0;
    for (int p = 0; p < k; p += 16) {
        if (row < m && p + x < k)
            __pipeline_memcpy_async(&A[y][x], a + row * k + p + x, 4);
        else
            A[y][x] = 0;
        if (p + y < k && col < n)
            __pipeline_memcpy_async(&B[y][x], b + (p + y) * n + col, 4);
        else
            B[y][x] = 0;
        __pipeline_commit();
        __syncthreads();
        for (int j = 0; j < 16; j++) s += A[y][j] * B[j][x];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = s;
}
