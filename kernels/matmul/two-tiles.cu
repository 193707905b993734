constexpr int TILE = 16;

// c = a * b, where a is m by k and b is k by n. Each block makes one tile of c.
__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tile_a[2][TILE][TILE];
    __shared__ float tile_b[2][TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;

    float sum = 0.0f;
    for (int start = 0; start < k; start += TILE) {
        // A thread that runs ahead fills the other side, and then the barrier stops it.
        int side = start / TILE % 2;
        tile_a[side][y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        tile_b[side][y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0f;
        __syncthreads();

        for (int j = 0; j < TILE; j++) {
            sum += tile_a[side][y][j] * tile_b[side][j][x];
        }
    }

    if (row < m && col < n) {
        c[row * n + col] = sum;
    }
}
