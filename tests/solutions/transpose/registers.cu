// No shared memory: a thread turns a 4 by 4 square in its registers, with loads and stores of four floats.
__global__ void transpose(const float* in, float* out, int rows, int cols) {
    int t = threadIdx.y * 32 + threadIdx.x;
    int row = blockIdx.y * 32 + t / 8 * 4, col = blockIdx.x * 32 + t % 8 * 4;
    if (t >= 64 || row >= rows || col >= cols) {
        return;
    }
    if (rows % 4 != 0 || cols % 4 != 0) {
        for (int r = row; r < min(row + 4, rows); r++) {
            for (int c = col; c < min(col + 4, cols); c++) {
                out[c * rows + r] = in[r * cols + c];
            }
        }
        return;
    }
    const float4* from = reinterpret_cast<const float4*>(in + row * cols + col);
    float4* to = reinterpret_cast<float4*>(out + col * rows + row);
    float4 a = from[0], b = from[cols / 4], c = from[cols / 2], d = from[cols / 4 * 3];
    to[0] = {a.x, b.x, c.x, d.x};
    to[rows / 4] = {a.y, b.y, c.y, d.y};
    to[rows / 2] = {a.z, b.z, c.z, d.z};
    to[rows / 4 * 3] = {a.w, b.w, c.w, d.w};
}
