// Adds up each row of a table. A block is 32 by 4 threads, so each of its four warps takes one row.
__global__ void row_sums(const int* table, int rows, int cols, int* sums) {
    __shared__ int partials[4][32];
    int lane = threadIdx.x;
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) {
        return;
    }

    int sum = 0;
    for (int col = lane; col < cols; col += 32) {
        sum += table[row * cols + col];
    }

    int* partial = partials[threadIdx.y];
    partial[lane] = sum;
    for (int half = 16; half > 0; half /= 2) {
        __syncwarp();
        if (lane < half) {
            partial[lane] += partial[lane + half];
        }
    }

    if (lane == 0) {
        sums[row] = partial[0];
    }
}
