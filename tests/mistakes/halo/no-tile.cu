// slow over-budget: every thread reads all of its 25 pixels from global memory.
__constant__ float weights[25];

__global__ void convolve(const float* image, float* filtered, int width, int height) {
    int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    if (row >= height || col >= width) return;
    float sum = 0;
    for (int w = 0; w < 25; w++) {
        unsigned r = row + w / 5 - 2, c = col + w % 5 - 2;
        if (r < height && c < width) sum += weights[w] * image[r * width + c];
    }
    filtered[row * width + col] = sum;
}
