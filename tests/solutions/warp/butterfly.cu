// Every lane ends up with the row's sum, and the last one writes it. Spare warps go along with nothing to add.
__global__ void row_sums(const int* table, int rows, int cols, int* sums) {
    int row = blockIdx.x * 4 + threadIdx.y;
    int sum = 0;
    for (int col = threadIdx.x; row < rows && col < cols; col += 32) {
        sum += table[row * cols + col];
    }
    for (int bit = 1; bit < 32; bit *= 2) {
        sum += __shfl_xor_sync(0xffffffff, sum, bit);
    }
    if (row < rows && threadIdx.x == 31) {
        sums[row] = sum;
    }
}
