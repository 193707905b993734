// Tiles twice as deep, in flat arrays with b's turned on its side, and the second barrier at the top of the loop.
constexpr int SIDE = 16, DEPTH = 32;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float rows[SIDE * DEPTH], cols[SIDE * DEPTH];
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    bool inside = top + threadIdx.y < m && left + threadIdx.x < n;

    float sum = 0.0f;
    for (int start = 0; start < k; start += DEPTH) {
        int depth = min(DEPTH, k - start);
        __syncthreads();
        for (int slot = threadIdx.y * SIDE + threadIdx.x; slot < SIDE * DEPTH; slot += SIDE * SIDE) {
            int line = slot / DEPTH, j = slot % DEPTH;
            if (j < depth && top + line < m) {
                rows[slot] = a[(top + line) * k + start + j];
            }
            if (j < depth && left + line < n) {
                cols[slot] = b[(start + j) * n + left + line];
            }
        }
        __syncthreads();
        for (int j = 0; inside && j < depth; j++) {
            sum += rows[threadIdx.y * DEPTH + j] * cols[threadIdx.x * DEPTH + j];
        }
    }
    if (inside) {
        c[(top + threadIdx.y) * n + left + threadIdx.x] = sum;
    }
}
