constexpr int TILE = 16;
constexpr int RADIUS = 2;
constexpr int SIDE = 2 * RADIUS + 1;

__constant__ float weights[SIDE * SIDE];

// A pixel of the image, or 0 beyond its edges.
__device__ float pixel(const float* image, int width, int height, int row, int col) {
    return row >= 0 && row < height && col >= 0 && col < width ? image[row * width + col] : 0.0f;
}

// Replaces each pixel with a weighted sum of the 5 by 5 pixels around it. Each block makes one tile.
__global__ void convolve(const float* image, float* filtered, int width, int height) {
    __shared__ float tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

    for (int r = y; r < TILE + 2 * RADIUS; r += TILE) {
        for (int c = x; c < TILE + 2 * RADIUS; c += TILE) {
            tile[r][c] = pixel(image, width, height, top + r - RADIUS, left + c - RADIUS);
        }
    }
    __syncthreads();

    if (top + y < height && left + x < width) {
        float sum = 0.0f;
        for (int i = 0; i < SIDE; i++) {
            for (int j = 0; j < SIDE; j++) {
                sum += weights[i * SIDE + j] * tile[y + i][x + j];
            }
        }
        filtered[(top + y) * width + left + x] = sum;
    }
}
