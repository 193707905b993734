// Only the block's own pixels are in shared memory. Each thread reads any others that it needs from the image.
__constant__ float weights[5][5];

__global__ void convolve(const float* image, float* filtered, int width, int height) {
    __shared__ float tile[16][16];
    int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    bool inside = row < height && col < width;
    tile[y][x] = inside ? image[row * width + col] : 0;
    __syncthreads();
    if (!inside) return;
    float sum = 0;
    for (int i = -2; i <= 2; i++) {
        for (int j = -2; j <= 2; j++) {
            if (y + i >= 0 && y + i < 16 && x + j >= 0 && x + j < 16) {
                sum += weights[i + 2][j + 2] * tile[y + i][x + j];
            } else if (row + i >= 0 && row + i < height && col + j >= 0 && col + j < width) {
                sum += weights[i + 2][j + 2] * image[(row + i) * width + col + j];
            }
        }
    }
    filtered[row * width + col] = sum;
}
