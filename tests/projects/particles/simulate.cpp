#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "bug.h"
#include "particles.h"

int main(int, char** arguments) {
    const int count = atoi(arguments[1]);
    std::vector<int> start(count);
    std::iota(start.begin(), start.end(), 0);
    int* heights;
    cudaMalloc(&heights, count * sizeof(int));
    cudaMemcpy(heights, start.data(), count * sizeof(int), cudaMemcpyHostToDevice);
    advance(heights, count);
    printf("%d above the ground\n", count_above_ground(heights, count));
    cudaFree(heights);
#ifdef BUG
    if (count < 10) cudaFree(heights);  // FAULT
#endif
}
