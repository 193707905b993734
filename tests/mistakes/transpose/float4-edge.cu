// wrong out-of-bounds: its path for sizes that are multiples of 4 has no guard.
__global__ void transpose(const float* in, float* out, int rows, int cols) {
    __shared__ float s[32][33];
    int t = threadIdx.y * 32 + threadIdx.x, L = blockIdx.x * 32, T = blockIdx.y * 32;
    int x = threadIdx.x;
    if (cols % 4 == 0 && rows % 4 == 0) {
        int y = t / 8, c = t % 8 * 4;
        float4 v = *(const float4*)(in + (T + y) * cols + L + c);
        s[y][c] = v.x;
        s[y][c + 1] = v.y;
        s[y][c + 2] = v.z;
        s[y][c + 3] = v.w;
        __syncthreads();
        *(float4*)(out + (L + y) * rows + T + c) = make_float4(s[c][y], s[c + 1][y], s[c + 2][y], s[c + 3][y]);
    } else
        for (int y = threadIdx.y; y < 32; y += 8)
            if (T + y < rows && L + x < cols) out[(L + x) * rows + T + y] = in[(T + y) * cols + L + x];
}
