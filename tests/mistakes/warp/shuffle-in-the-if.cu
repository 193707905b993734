// wrong warp-sync: the upper lanes are in the mask, and never call the shuffle.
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

    for (int half = 16; half > 0; half /= 2) {
        if (lane < half) {
            sum += __shfl_down_sync(0xffffffff, sum, half);
        }
    }

    if (lane == 0) {
        sums[row] = sum;
    }
}
