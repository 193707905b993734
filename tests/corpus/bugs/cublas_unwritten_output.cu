// Adds a product to an output that nobody has written.
// expect: uninitialized
// flags: -lcublas
#include <cublas_v2.h>

#include "../support.h"

int main() {
    float *a = upload(random_values<float>(64, 9)), *c = unwritten<float>(64), alpha = 1, beta = 1;
#ifdef FIXED
    beta = 0;
#endif
    cublasHandle_t blas;
    cublasCreate(&blas);
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, 8, 8, 8, &alpha, a, 8, a, 8, &beta, c, 8);  // FAULT
    show("product", c, 64);
}
