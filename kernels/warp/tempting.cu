// Adds up each row of a table. A block is 32 by 4 threads, so each of its four warps takes one row.
__global__ void row_sums(const int* table, int rows, int cols, int* sums) {
    int lane = threadIdx.x;
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) {
        return;
    }

    int sum = 0;
    for (int col = lane; col < cols; col += 32) {
        sum += table[row * cols + col];
    }

    unsigned busy = __ballot_sync(0xffffffff, lane < cols);
    if (lane < cols) {
        for (int half = 16; half > 0; half /= 2) {
            sum += __shfl_down_sync(busy, sum, half);
        }
    }

    if (lane == 0) {
        sums[row] = sum;
    }
}
