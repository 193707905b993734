// Gives cuBLAS a vector that is still on the host.
// expect: invalid-address
// flags: -lcublas
#include <cublas_v2.h>

#include "../support.h"

int main() {
    std::vector<float> x = random_values<float>(100, 9);
    float *y = zeroed<float>(100), two = 2;
    cublasHandle_t blas;
    cublasCreate(&blas);
#ifdef FIXED
    cublasSaxpy(blas, 100, &two, upload(x), 1, y, 1);
#else
    cublasSaxpy(blas, 100, &two, x.data(), 1, y, 1);  // FAULT
#endif
    show("sum", y, 100);
}
