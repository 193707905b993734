// Multiplies row-major matrices with cuBLAS, and gives one of them the wrong leading dimension.
// expect: out-of-bounds
// flags: -lcublas
#include <cublas_v2.h>

#include "../support.h"

int main() {
    const int m = 12, n = 6, k = 8;
    float *a = upload(random_values<float>(m * k, 9)), *b = upload(random_values<float>(k * n, 9));
    float *c = unwritten<float>(m * n), one = 1, zero = 0;
    cublasHandle_t blas;
    cublasCreate(&blas);
#ifdef FIXED
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n);
#else
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, m, &zero, c, n);  // FAULT
#endif
    show("product", c, m * n);
}
