constexpr int TILE = 32;
constexpr int STEP = 8;

// `in` has rows by cols elements, and `out` cols by rows. A block of TILE by STEP threads moves one tile.
__global__ void transpose(const float* in, float* out, int rows, int cols) {
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    int x = threadIdx.x;

    for (int pass = 0; pass < TILE / STEP; pass++) {
        int y = pass * STEP + threadIdx.y;
        if (top + y < rows && left + x < cols) {
            out[(left + x) * rows + top + y] = in[(top + y) * cols + left + x];
        }
    }
}
