// Only the lanes with a column shuffle, and each ignores what it fetches from a lane that has none.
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
            int other = __shfl_down_sync(busy, sum, half);
            if (lane + half < cols) {
                sum += other;
            }
        }
    }

    if (lane == 0) {
        sums[row] = sum;
    }
}
