// The host reads managed memory straight after the launch.
// expect: data-race
#include <cstdio>

__global__ void twice(float *values) { values[threadIdx.x] *= 2; }

int main() {
    float *values, sum = 0;
    cudaMallocManaged(&values, 64 * sizeof(float));
    for (int i = 0; i < 64; i++) values[i] = i;
    twice<<<1, 64>>>(values);
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
    for (int i = 0; i < 64; i++) sum += values[i]; // FAULT
    printf("%g\n", sum);
    cudaFree(values);
}
