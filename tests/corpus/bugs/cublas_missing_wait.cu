// Prepares a batch in one stream, while cuBLAS multiplies it in another.
// expect: data-race
// flags: -lcublas
#include <cublas_v2.h>

#include "../support.h"

__global__ void increment(float *values) { values[threadIdx.x] += 1; }  // FAULT

int main() {
    float *a = upload(random_values<float>(128, 9)), *c = unwritten<float>(128), one = 1, zero = 0;
    float **inputs = upload(std::vector<float *>{a, a + 64}), **outputs = upload(std::vector<float *>{c, c + 64});
    cudaStream_t first, second;
    cudaStreamCreate(&first), cudaStreamCreate(&second);
    cublasHandle_t blas;
    cublasCreate(&blas);
    cublasSetStream(blas, second);
    increment<<<1, 128, 0, first>>>(a);  // FAULT
#ifdef FIXED
    cudaStreamSynchronize(first);
#endif
    cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, inputs, 8, inputs, 8, &zero, outputs, 8, 2);  // FAULT
    show("squares", c, 128);
}
