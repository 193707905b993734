// The sum of a warp in one instruction.
__global__ void row_sums(const int* table, int rows, int cols, int* sums) {
    int l = threadIdx.x, r = blockIdx.x * 4 + threadIdx.y;
    if (r >= rows) return;
    int s = 0;
    for (int c = l; c < cols; c += 32) s += table[r * cols + c];
    s = __reduce_add_sync(~0u, s);
    if (!l) sums[r] = s;
}
