// wrong: checks the flat index and not the column, so the picture's left edge reads the end of the row above.
__constant__ float weights[25];

__global__ void convolve(const float* image, float* filtered, int width, int height) {
    __shared__ float tile[20][20];
    int left = blockIdx.x * 16, top = blockIdx.y * 16;
    for (int at = threadIdx.y * 16 + threadIdx.x; at < 400; at += 256) {
        int index = (top + at / 20 - 2) * width + left + at % 20 - 2;
        tile[at / 20][at % 20] = index >= 0 && index < width * height ? image[index] : 0;
    }
    __syncthreads();
    int row = top + threadIdx.y, col = left + threadIdx.x;
    if (row >= height || col >= width) return;
    float sum = 0;
    for (int w = 0; w < 25; w++) sum += weights[w] * tile[threadIdx.y + w / 5][threadIdx.x + w % 5];
    filtered[row * width + col] = sum;
}
