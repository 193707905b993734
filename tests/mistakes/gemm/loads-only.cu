// faulted misaligned: the store has the same bug as the load
constexpr int TILE = 64;   // a block makes TILE by TILE elements of c
constexpr int PATCH = 4;   // and each of its threads PATCH by PATCH
constexpr int DEPTH = 16;  // steps along k in one pair of tiles

// Four neighbouring elements of a row, from column `col` on. Those outside the matrix are 0.
__device__ float4 load4(const float* matrix, int rows, int cols, int row, int col) {
    int at = row * cols + col;
    int count = row < rows ? cols - col : 0;
    if (count >= 4 && at % 4 == 0) {
        return *reinterpret_cast<const float4*>(&matrix[at]);
    }
    auto one = [=](int i) { return i < count ? matrix[at + i] : 0.0f; };
    return {one(0), one(1), one(2), one(3)};
}

// Writes four neighbouring elements of a row, except for those outside the matrix.
__device__ void store4(float* matrix, int rows, int cols, int row, int col, const float* four) {
    int at = row * cols + col;
    int count = row < rows ? cols - col : 0;
    if (count >= 4) {
        *reinterpret_cast<float4*>(&matrix[at]) = {four[0], four[1], four[2], four[3]};
        return;
    }
    for (int i = 0; i < 4; i++) {
        if (i < count) {
            matrix[at + i] = four[i];
        }
    }
}

// c = a * b, where a is m by k and b is k by n.
__global__ void gemm(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ __align__(16) float tile_a[TILE][DEPTH], tile_b[DEPTH][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int a_row = PATCH * y + x / 4, a_col = x % 4 * 4;

    float sum[PATCH][PATCH] = {};
    for (int first = 0; first < k; first += DEPTH) {
        *reinterpret_cast<float4*>(&tile_a[a_row][a_col]) = load4(a, m, k, top + a_row, first + a_col);
        *reinterpret_cast<float4*>(&tile_b[y][PATCH * x]) = load4(b, k, n, first + y, left + PATCH * x);
        __syncthreads();

#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            for (int i = 0; i < PATCH; i++) {
                for (int j = 0; j < PATCH; j++) {
                    sum[i][j] += tile_a[PATCH * y + i][d] * tile_b[d][PATCH * x + j];
                }
            }
        }
        __syncthreads();
    }

    for (int i = 0; i < PATCH; i++) {
        store4(c, m, n, top + PATCH * y + i, left + PATCH * x, sum[i]);
    }
}
