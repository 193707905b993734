#include "image.h"

template <class T> T* zeros_on_gpu(int count) {
    T* memory;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}

template <class T> T* copy_to_host(const T* memory, int count) {
    T* copy = new T[count];
    cudaMemcpy(copy, memory, count * sizeof(T), cudaMemcpyDeviceToHost);
    return copy;
}

int main(int, char** argv) {
    int width, height;
    unsigned char* file = read_ppm(argv[1], &width, &height);
    int pixels = width * height, *counts = zeros_on_gpu<int>(256);
    unsigned char* photo = zeros_on_gpu<unsigned char>(3 * pixels);
    unsigned char *grey = zeros_on_gpu<unsigned char>(pixels), *even = zeros_on_gpu<unsigned char>(pixels);
    cudaMemcpy(photo, file, 3 * pixels, cudaMemcpyHostToDevice);

    to_grey(photo, grey, pixels);
    count_levels(grey, counts, pixels);
    spread_levels(grey, counts, even, pixels);

    write_pgm(argv[2], copy_to_host(grey, pixels), width, height);
    write_pgm(argv[3], copy_to_host(even, pixels), width, height);
    int* shown = copy_to_host(counts, 256);
    printf("%d by %d pixels\ncounts:", width, height);
    for (int level = 0; level < 256; level++) printf(" %d", shown[level]);
    printf("\n");
}
