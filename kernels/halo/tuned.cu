// Each thread makes a column of 8 pixels. A value from shared memory is then used for up to 5 of them,
// and the halo is a smaller part of a larger tile.

constexpr int WIDE = 32;  // pixels across a tile: blockDim.x
constexpr int WARPS = 4;  // blockDim.y
constexpr int EACH = 8;   // pixels per thread
constexpr int RADIUS = 2;
constexpr int SIDE = 2 * RADIUS + 1;
constexpr int ROWS = WARPS * EACH + 2 * RADIUS, COLS = WIDE + 2 * RADIUS;

__constant__ float weights[SIDE * SIDE];

__global__ void convolve(const float* __restrict__ image, float* __restrict__ filtered, int width, int height) {
    __shared__ float tile[ROWS][COLS];
    int left = blockIdx.x * WIDE, top = blockIdx.y * WARPS * EACH;

#pragma unroll
    for (int first = 0; first < ROWS * COLS; first += WIDE * WARPS) {
        int at = first + threadIdx.y * WIDE + threadIdx.x;
        int row = top + at / COLS - RADIUS, col = left + at % COLS - RADIUS;
        if (at < ROWS * COLS) {
            bool inside = row >= 0 && row < height && col >= 0 && col < width;
            tile[at / COLS][at % COLS] = inside ? image[row * width + col] : 0.0f;
        }
    }
    __syncthreads();

    int x = threadIdx.x, y = threadIdx.y * EACH;
    if (top + y >= height || left + x >= width) {
        return;
    }
    float sums[EACH] = {};
#pragma unroll
    for (int r = 0; r < EACH + 2 * RADIUS; r++) {
#pragma unroll
        for (int j = 0; j < SIDE; j++) {
            float value = tile[y + r][x + j];
#pragma unroll
            for (int own = 0; own < EACH; own++) {
                if (r >= own && r - own < SIDE) {
                    sums[own] += weights[(r - own) * SIDE + j] * value;
                }
            }
        }
    }
#pragma unroll
    for (int own = 0; own < EACH; own++) {
        if (top + y + own < height) {
            filtered[(top + y + own) * width + left + x] = sums[own];
        }
    }
}
