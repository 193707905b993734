// Reads cuBLAS's result from managed memory before it is there.
// expect: data-race
// flags: -lcublas
#include <cublas_v2.h>

#include <cstdio>

int main() {
    float *x, three = 3;
    cudaMallocManaged(&x, 10 * sizeof(float));
    for (int i = 0; i < 10; i++) x[i] = i;
    cublasHandle_t blas;
    cublasCreate(&blas);
    cublasSscal(blas, 10, &three, x, 1);
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
    printf("%g\n", x[9]);  // FAULT
    cudaDeviceSynchronize();
}
