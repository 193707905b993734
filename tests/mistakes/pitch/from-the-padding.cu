// wrong: it counts back from the end of the padding, not from the last pixel.
__global__ void mirror(const unsigned char* image, int pitch, unsigned char* mirrored, int width, int height) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;

    if (row < height && col < width) {
        mirrored[row * width + col] = image[row * pitch + (pitch - 1 - col)];
    }
}
