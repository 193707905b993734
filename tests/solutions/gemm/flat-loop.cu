// Wide loads only if a whole matrix has aligned rows. A thread's patch is spread over the tile, and stores are narrow.
__device__ void fill(float* tile, int height, int width, const float* matrix, int rows, int cols, int top, int left) {
    int t = threadIdx.y * 16 + threadIdx.x, step = cols % 4 == 0 ? 4 : 1;
    for (int at = t * step; at < height * width; at += 256 * step) {
        int row = top + at / width, col = left + at % width;
        bool exists = row < rows && col < cols;
        if (step == 4) {
            *(float4*)&tile[at] = exists ? *(const float4*)&matrix[row * cols + col] : float4{};
        } else {
            tile[at] = exists ? matrix[row * cols + col] : 0;
        }
    }
}

__global__ void gemm(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ __align__(16) float of_a[64 * 32], of_b[32 * 64];
    int x = threadIdx.x, y = threadIdx.y, top = 64 * blockIdx.y, left = 64 * blockIdx.x;
    float sum[16] = {};
    for (int first = 0; first < k; first += 32) {
        fill(of_a, 64, 32, a, m, k, top, first);
        fill(of_b, 32, 64, b, k, n, first, left);
        __syncthreads();
        for (int d = 0; d < 32; d++) {
            for (int e = 0; e < 16; e++) sum[e] += of_a[(y + e / 4 * 16) * 32 + d] * of_b[d * 64 + x + e % 4 * 16];
        }
        __syncthreads();
    }
    for (int e = 0; e < 16; e++) {
        int row = top + y + e / 4 * 16, col = left + x + e % 4 * 16;
        if (row < m && col < n) c[row * n + col] = sum[e];
    }
}
