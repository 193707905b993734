// No padding: each row of the tile is shuffled by its own number, which also spreads a column over all the banks.
__global__ void transpose(const float* in, float* out, int rows, int cols) {
    __shared__ float tile[32 * 32];
    int x = threadIdx.x;
    for (int y = 4 * threadIdx.y; y < 4 * threadIdx.y + 4; y++) {
        int row = min(blockIdx.y * 32 + y, rows - 1), col = min(blockIdx.x * 32 + x, cols - 1);
        tile[32 * x + (x ^ y)] = in[row * cols + col];
    }
    __syncthreads();

    for (int y = threadIdx.y; y < 32; y += 8) {
        int row = blockIdx.y * 32 + x, col = blockIdx.x * 32 + y;
        if (row < rows && col < cols) {
            out[col * rows + row] = tile[32 * y + (x ^ y)];
        }
    }
}
