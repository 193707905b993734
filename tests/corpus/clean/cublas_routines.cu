// Every cuBLAS routine that is supported, on small whole numbers, so that no result depends on the order of a sum.
// flags: -lcublas
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../support.h"

constexpr int M = 7, N = 5, K = 6, LD = 8, SIZE = LD * LD, BATCH = 3, ALL = SIZE * BATCH;
constexpr cublasOperation_t PLAIN = CUBLAS_OP_N, TURNED = CUBLAS_OP_T;
cublasHandle_t blas;

template <class T> T *numbers() {
    std::vector<T> values;
    for (int value : random_values<int>(ALL, 9)) values.push_back(T(float(value - 4)));
    return upload(values);
}

template <class T> void digest(const char *name, int status, const T *pointer) {
    unsigned hash = 0;
    for (T value : download(pointer, ALL)) hash = hash * 31 + int(float(value) * 16);
    printf("%s: %d %08x\n", name, status, hash);
}

// Runs a call whose output is `out`, a new array of this type.
#define TRY(T, name, ...)                                  \
    {                                                      \
        T *out = numbers<T>();                             \
        digest(#name, cublas##name(blas, __VA_ARGS__), out); \
    }

template <class T> T **pointers(T *first) { return upload(std::vector<T *>{first + SIZE, first, first + 2 * SIZE}); }

int main() {
    cublasCreate(&blas);
    const float two = 2, three = -3, zero = 0, one = 1;
    const double wide_two = 2, wide_three = -3;
    float *a = numbers<float>(), *b = numbers<float>(), result;
    double *da = numbers<double>(), *db = numbers<double>(), wide_result;
    int index;
    int64_t long_index;

    TRY(float, Saxpy, 20, &two, a, 3, out, -2);
    TRY(float, Saxpy, 20, &two, a, 0, out, 1);
    TRY(float, Saxpy, -1, &two, a, 1, out, 1);
    TRY(double, Daxpy_64, 20, &wide_two, da, -1, out, 2);
    TRY(float, Sscal, 20, &three, out, 2);
    TRY(float, Sscal, 20, &three, out, -1);
    TRY(double, Dcopy, 20, da, -2, out, 1);
    TRY(float, Sswap, 20, out, 1, out + SIZE, -2);
    TRY(float, Srot, 20, out, 1, out + SIZE, 2, &two, &three);
    cublasSdot(blas, 30, a, 2, b, -1, &result), printf("Sdot %g\n", result);
    cublasSdot(blas, 0, a, 1, b, 1, &result), printf("Sdot of nothing %g\n", result);
    cublasDasum(blas, 30, da, 2, &wide_result), printf("Dasum %g\n", wide_result);
    cublasSasum(blas, 30, a, -1, &result), printf("Sasum backwards %g\n", result);
    cublasSnrm2(blas, 30, a, 3, &result), printf("Snrm2 %.4f\n", result);
    cublasIsamax(blas, 30, a, 2, &index), printf("Isamax %d\n", index);
    cublasIsamax(blas, 0, a, 2, &index), printf("Isamax of nothing %d\n", index);
    cublasIdamin_64(blas, 30, da, 1, &long_index), printf("Idamin %d\n", int(long_index));

    for (cublasOperation_t op : {PLAIN, TURNED}) {
        TRY(float, Sgemv, op, M, N, &two, a, LD, b, -2, &three, out, 3);
        TRY(float, SgemvStridedBatched, op, M, N, &two, a, LD, SIZE, b, 1, 0, &three, out, 2, SIZE, BATCH);
        TRY(float, SgemvBatched, op, M, N, &two, pointers(a), LD, pointers(b), 1, &three, pointers(out), 1, BATCH);
        TRY(double, Dgeam, op, TURNED, M, N, &wide_two, da, LD, &wide_three, db, LD, out, LD);
        TRY(float, Sgeam, op, PLAIN, M, N, &one, a, LD, &zero, nullptr, LD, out, M);
        TRY(float, Sgeam, PLAIN, op, M, N, &two, out, LD, &one, b, LD, out, LD);
        TRY(float, SgemmBatched, op, CUBLAS_OP_C, M, N, K, &two, pointers(a), LD, pointers(b), LD, &three, pointers(out), LD, BATCH);
        TRY(double, DgemmStridedBatched, PLAIN, op, M, N, K, &wide_two, da, LD, 0, db, LD, SIZE, &wide_three, out, LD, SIZE, BATCH);
    }
    TRY(float, Sgemv, PLAIN, M, 0, &two, a, LD, b, 1, &three, out, 1);
    TRY(float, Sger, M, N, &two, a, 2, b, -1, out, LD);
    TRY(float, Sdgmm, CUBLAS_SIDE_LEFT, M, N, a, LD, b, 2, out, LD);
    TRY(float, Sdgmm, CUBLAS_SIDE_RIGHT, M, N, a, LD, b, -1, out, LD);
    TRY(float, Sgemm, PLAIN, PLAIN, M, N, 0, &two, a, LD, b, LD, &three, out, LD);
    TRY(float, Sgemm, PLAIN, PLAIN, M, N, K, &zero, unwritten<float>(SIZE), LD, b, LD, &three, out, LD);
    TRY(float, Sgemm_64, TURNED, PLAIN, M, N, K, &two, a, LD, b, LD, &zero, out, LD);

    std::vector<float> triangle = random_values<float>(SIZE, 3);
    for (int i = 0; i < LD; i++) triangle[i * LD + i] = i % 3 ? 1 : -2;
    float *t = upload(triangle);
    for (cublasFillMode_t half : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) {
        TRY(float, Ssymv, half, M, &two, a, LD, b, 1, &three, out, 2);
        TRY(float, Ssyr, half, M, &two, a, 2, out, LD);
        for (cublasOperation_t op : {PLAIN, TURNED}) {
            TRY(float, Ssyrk, half, op, M, K, &two, a, LD, &three, out, LD);
            TRY(float, Strmv, half, op, CUBLAS_DIAG_UNIT, M, a, LD, out, 1);
            TRY(float, Strsv, half, op, CUBLAS_DIAG_NON_UNIT, M, t, LD, out, 2);
        }
        for (cublasSideMode_t side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT}) {
            TRY(float, Ssymm, side, half, M, N, &two, a, LD, b, LD, &three, out, LD);
            TRY(float, Strmm, side, half, TURNED, CUBLAS_DIAG_NON_UNIT, M, N, &two, a, LD, b, LD, out, LD);
            TRY(float, Strsm, side, half, PLAIN, CUBLAS_DIAG_NON_UNIT, M, N, &two, t, LD, out, LD);
            TRY(float, Strsm, side, half, TURNED, CUBLAS_DIAG_UNIT, M, N, &two, t, LD, out, LD);
        }
    }

    const __half half_two = 2.f, half_three = -3.f;
    const int int_one = 1;
    __half *ha = numbers<__half>(), *hb = numbers<__half>();
    __nv_bfloat16 *ba = numbers<__nv_bfloat16>(), *bb = numbers<__nv_bfloat16>();
    int8_t *ia = numbers<int8_t>(), *ib = numbers<int8_t>();
    TRY(__half, Hgemm, PLAIN, TURNED, M, N, K, &half_two, ha, LD, hb, LD, &half_three, out, LD);
    TRY(__half, HgemmStridedBatched, PLAIN, PLAIN, M, N, K, &half_two, ha, LD, SIZE, hb, LD, SIZE, &half_three, out, LD, SIZE, BATCH);
    TRY(__half, GemmEx, PLAIN, PLAIN, M, N, K, &half_two, ha, CUDA_R_16F, LD, hb, CUDA_R_16F, LD, &half_three, out, CUDA_R_16F, LD, CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
    TRY(__half, SgemmEx, PLAIN, PLAIN, M, N, K, &two, ha, CUDA_R_16F, LD, hb, CUDA_R_16F, LD, &three, out, CUDA_R_16F, LD);
    TRY(float, GemmEx, PLAIN, PLAIN, M, N, K, &two, a, CUDA_R_32F, LD, b, CUDA_R_32F, LD, &three, out, CUDA_R_32F, LD, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
    TRY(float, GemmEx, PLAIN, PLAIN, M, N, K, &two, a, CUDA_R_32F, LD, b, CUDA_R_32F, LD, &three, out, CUDA_R_32F, LD, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT);
    TRY(int, GemmEx, TURNED, PLAIN, 8, 8, 8, &int_one, ia, CUDA_R_8I, LD, ib, CUDA_R_8I, LD, &int_one, out, CUDA_R_32I, LD, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
    TRY(__nv_bfloat16, GemmStridedBatchedEx, TURNED, PLAIN, M, N, K, &two, ba, CUDA_R_16BF, LD, SIZE, bb, CUDA_R_16BF, LD, SIZE, &three, out, CUDA_R_16BF, LD, SIZE, BATCH, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    TRY(float, GemmBatchedEx, PLAIN, PLAIN, M, N, K, &two, (void **)pointers(ha), CUDA_R_16F, LD, (void **)pointers(hb), CUDA_R_16F, LD, &three, (void **)pointers(out), CUDA_R_32F, LD, BATCH, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    TRY(__half, AxpyEx, 20, &two, CUDA_R_32F, ha, CUDA_R_16F, 1, out, CUDA_R_16F, 2, CUDA_R_32F);
    TRY(__half, ScalEx, 20, &two, CUDA_R_32F, out, CUDA_R_16F, 2, CUDA_R_32F);
    __half half_result;
    cublasDotEx(blas, 30, ha, CUDA_R_16F, 1, hb, CUDA_R_16F, 1, &half_result, CUDA_R_16F, CUDA_R_32F);
    printf("DotEx %g\n", float(half_result));

    // Scalars in device memory are read when the stream gets there, so one call's result can scale the next.
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    float *scalar = unwritten<float>(1);
    cublasSdot(blas, 10, a, 1, b, 1, scalar);
    TRY(float, Saxpy, 20, scalar, a, 1, out, 1);
    TRY(float, Sgemm, PLAIN, PLAIN, M, N, K, scalar, a, LD, b, LD, zeroed<float>(1), out, LD);
    cublasPointerMode_t mode;
    cublasMath_t math;
    cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH);
    cublasGetPointerMode(blas, &mode), cublasGetMathMode(blas, &math);
    printf("modes %d %d\n", mode, math);

    std::vector<float> host = random_values<float>(ALL, 100);
    digest("SetVector", cublasSetVector(10, sizeof(float), host.data(), 3, a, 2), a);
    digest("SetMatrixAsync", cublasSetMatrixAsync(M, N, sizeof(float), host.data(), M, a, LD, 0), a);
    cublasGetVector(4, sizeof(float), b, 2, host.data(), 1), cublasGetMatrix(2, 2, sizeof(float), b, LD, &host[4], 3);
    for (int i = 0; i < 10; i++) printf("%g ", host[i]);
    printf("%d\n", cublasDestroy(blas));
}
