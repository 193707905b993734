// The tile is one flat array, which the threads fill in one loop.
__constant__ float weights[25];

__global__ void convolve(const float* image, float* filtered, int width, int height) {
    __shared__ float tile[400];
    int left = blockIdx.x * 16, top = blockIdx.y * 16;
    for (int at = threadIdx.y * 16 + threadIdx.x; at < 400; at += 256) {
        unsigned row = top + at / 20 - 2, col = left + at % 20 - 2;
        tile[at] = row < height && col < width ? image[row * width + col] : 0;
    }
    __syncthreads();
    int row = top + threadIdx.y, col = left + threadIdx.x;
    if (row >= height || col >= width) return;
    double sum = 0;
    for (int w = 24; w >= 0; w--) sum += weights[w] * tile[(threadIdx.y + w / 5) * 20 + threadIdx.x + w % 5];
    filtered[row * width + col] = sum;
}
