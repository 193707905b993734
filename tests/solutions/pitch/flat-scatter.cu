// Numbers the threads in one line, whatever the grid's shape, and moves each pixel from where it is to where it belongs.
__global__ void mirror(const unsigned char* image, int pitch, unsigned char* mirrored, int width, int height) {
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int pixel = (block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (pixel >= width * height) {
        return;
    }
    int row = pixel / width, col = pixel % width;
    mirrored[(row + 1) * width - 1 - col] = image[row * pitch + col];
}
