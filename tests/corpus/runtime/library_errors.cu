// The statuses that cuBLAS and cuRAND give at their edges. They leave the runtime's last error alone.
// flags: -lcublas -lcurand
#include <cublas_v2.h>
#include <curand.h>

#include <cstdio>

#define SHOW(...) (status = (__VA_ARGS__), printf("%s: %d, then %d\n", #__VA_ARGS__, status, cudaGetLastError()), fflush(stdout))

int main() {
    const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    float *a, *b, *c, host[64] = {}, one = 1;
    int status;
    for (float** array : {&a, &b, &c}) cudaMalloc(array, sizeof host), cudaMemset(*array, 0, sizeof host);
    cublasHandle_t blas;
    cublasCreate(&blas);
    SHOW(cublasSscal(nullptr, 4, &one, a, 1));
    SHOW(cublasSgemm(blas, N, N, 4, 3, 2, &one, a, 3, b, 2, &one, c, 4));
    SHOW(cublasSgemm(blas, T, N, 4, 3, 2, &one, a, 2, b, 2, &one, c, 4));
    SHOW(cublasSgemm(blas, N, T, 4, 3, 2, &one, a, 4, b, 2, &one, c, 4));
    SHOW(cublasSgemm(blas, N, N, 4, 3, 2, &one, a, 4, b, 2, &one, c, 3));
    SHOW(cublasSgemm(blas, N, N, -1, 3, 2, &one, a, 4, b, 2, &one, c, 4));
    SHOW(cublasSgemm(blas, N, N, 0, 3, 2, &one, a, 0, b, 2, &one, c, 1));
    SHOW(cublasSgemm(blas, N, N, 0, 3, 2, &one, nullptr, 1, nullptr, 2, &one, nullptr, 1));
    SHOW(cublasSgemm(blas, cublasOperation_t('N'), N, 4, 3, 2, &one, a, 4, b, 2, &one, c, 4));
    SHOW(cublasSgemm(blas, N, N, 4, 3, 2, nullptr, a, 4, b, 2, &one, c, 4));
    SHOW(cublasSgemmStridedBatched(blas, N, N, 4, 3, 2, &one, a, 4, 0, b, 2, 0, &one, c, 4, 12, -1));
    SHOW(cublasGemmEx(blas, N, N, 4, 3, 2, &one, a, CUDA_R_32F, 4, b, CUDA_R_16F, 2, &one, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    SHOW(cublasGemmEx(blas, N, N, 4, 3, 2, &one, a, CUDA_R_32F, 4, b, CUDA_R_32F, 2, &one, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT));
    SHOW(cublasSgemv(blas, T, 4, 3, &one, a, 3, b, 1, &one, c, 1));
    SHOW(cublasSgemv(blas, N, 4, 3, &one, a, 4, b, 0, &one, c, 1));
    SHOW(cublasSger(blas, 4, 3, &one, a, 1, b, 0, c, 4));
    SHOW(cublasSgeam(blas, T, N, 4, 4, &one, c, 4, &one, b, 4, c, 4));
    SHOW(cublasSgeam(blas, T, N, 4, 3, &one, a, 3, &one, b, 3, c, 4));
    SHOW(cublasSetPointerMode(blas, cublasPointerMode_t(5)));
    SHOW(cublasSetVector(4, 4, host, 0, a, 1));
    SHOW(cublasSetVector(0, 4, host, 1, a, 1));
    SHOW(cublasSetVector(8 << 20, 4, host, 1, a, 1));
    SHOW(cublasSetMatrix(-1, 2, 4, host, 4, a, 4));
    SHOW(cublasSetMatrix(4, 2, 4, host, 3, a, 4));
    for (int number : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
        printf("%d\t%s\t%s\n", number, cublasGetStatusName(cublasStatus_t(number)), cublasGetStatusString(cublasStatus_t(number)));

    curandGenerator_t numbers;
    SHOW(curandCreateGenerator(&numbers, curandRngType_t(5)));
    SHOW(curandGenerateUniform(nullptr, a, 4));
    for (curandRngType_t type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        curandCreateGenerator(&numbers, type);
        SHOW(curandGenerateNormal(numbers, a, 3, 0, 1));
        SHOW(curandGenerateLogNormalDouble(numbers, (double*)a, 3, 0, 1));
        SHOW(curandGenerateUniform(numbers, a, 0));
        SHOW(curandGenerateLongLong(numbers, (unsigned long long*)a, 4));
        SHOW(curandSetQuasiRandomGeneratorDimensions(numbers, 2));
        SHOW(curandSetGeneratorOrdering(numbers, CURAND_ORDERING_QUASI_DEFAULT));
        SHOW(curandSetGeneratorOrdering(numbers, CURAND_ORDERING_PSEUDO_LEGACY));
    }

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream), cublasSetStream(blas, stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cublasSdot(blas, 4, a, 1, b, 1, host) != CUBLAS_STATUS_SUCCESS && (cudaGetLastError(), true));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cublasSaxpy(blas, 4, &one, host, 1, (float*)16, 1));
    SHOW(cudaDeviceSynchronize());
    SHOW(cublasSscal(blas, 4, &one, a, 1));
    SHOW(curandGenerateUniform(numbers, a, 4));
}
