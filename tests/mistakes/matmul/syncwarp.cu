// nondeterministic data-race: a row of tile_a stays within one warp, but a column of tile_b does not.
constexpr int TILE = 16;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tile_a[TILE][TILE];
    __shared__ float tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;

    float sum = 0.0f;
    for (int start = 0; start < k; start += TILE) {
        tile_a[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        tile_b[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0.0f;
        __syncthreads();

        for (int j = 0; j < TILE; j++) {
            sum += tile_a[y][j] * tile_b[j][x];
        }
        __syncwarp();
    }

    if (row < m && col < n) {
        c[row * n + col] = sum;
    }
}
