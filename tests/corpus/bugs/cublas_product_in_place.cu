// Stores a product over one of its factors.
// expect: data-race
// flags: -lcublas
#include <cublas_v2.h>

#include "../support.h"

int main() {
    float *a = upload(random_values<float>(64, 9)), *b = upload(random_values<float>(64, 9)), *c = a, one = 1, zero = 0;
#ifdef FIXED
    c = unwritten<float>(64);
#endif
    cublasHandle_t blas;
    cublasCreate(&blas);
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, 8, b, 8, &zero, c, 8);  // FAULT
    show("product", c, 64);
}
