// slow over-budget: an extra row moves no word to another bank.
constexpr int TILE = 32;
constexpr int STEP = 8;

__global__ void transpose(const float* in, float* out, int rows, int cols) {
    __shared__ float tile[TILE + 1][TILE];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    int x = threadIdx.x;

    for (int pass = 0; pass < TILE / STEP; pass++) {
        int y = pass * STEP + threadIdx.y;
        if (top + y < rows && left + x < cols) {
            tile[y][x] = in[(top + y) * cols + left + x];
        }
    }
    __syncthreads();

    for (int pass = 0; pass < TILE / STEP; pass++) {
        int y = pass * STEP + threadIdx.y;
        if (left + y < cols && top + x < rows) {
            out[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}
