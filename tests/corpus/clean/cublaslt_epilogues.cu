// cuBLASLt's product with each epilogue that is supported, in batches, and with rows stored together.
// flags: -lcublasLt
#include <cublasLt.h>

#include "../support.h"

constexpr int M = 8, N = 12, K = 16, SIZE = 256, BATCH = 2;
cublasLtHandle_t lt;

float *numbers() {
    std::vector<float> values = random_values<float>(SIZE * BATCH, 5);
    for (float &value : values) value = (value - 2) / 2;
    return upload(values);
}

void digest(const float *pointer) {
    double sum = 0, place = 0;
    for (float value : download(pointer, SIZE * BATCH)) sum += value * (int(place++) % 7 + 1);
    printf(" %.1f", sum);
}

cublasLtMatrixLayout_t layout(int rows, int columns, cublasLtOrder_t order, int batch) {
    cublasLtMatrixLayout_t made;
    const int64_t stride = SIZE;
    cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, order == CUBLASLT_ORDER_ROW ? columns : rows);
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch);
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride);
    return made;
}

void multiply(cublasLtEpilogue_t epilogue, cublasLtOrder_t order = CUBLASLT_ORDER_COL, int batch = 1) {
    float *a = numbers(), *b = numbers(), *c = numbers(), *d = numbers(), *bias = numbers(), *aux = numbers();
    const float alpha = 0.5f, beta = 2;
    const int64_t aux_ld = M;
    const cublasOperation_t turned = CUBLAS_OP_T;
    cublasLtMatmulDesc_t product;
    cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &turned, sizeof turned);
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    if (epilogue & CUBLASLT_EPILOGUE_BIAS) cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
    if (epilogue >= 128) {
        cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, &aux, sizeof aux);
        cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, &aux_ld, sizeof aux_ld);
    }
    auto left = layout(K, M, order, batch), right = layout(K, N, order, batch), out = layout(M, N, order, batch);

    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulAlgoGetHeuristic(lt, product, left, right, out, out, preference, 1, &best, &found);
    const int status = cublasLtMatmul(lt, product, &alpha, a, left, b, right, &beta, c, out, d, out, &best.algo, nullptr, 0, 0);
    printf("epilogue %d, order %d, batch %d: found %d, status %d,", epilogue, order, batch, found, status);
    digest(d), digest(aux), printf("\n");
    cublasLtMatmulPreferenceDestroy(preference), cublasLtMatmulDescDestroy(product);
    for (auto made : {left, right, out}) cublasLtMatrixLayoutDestroy(made);
}

int main() {
    cublasLtCreate(&lt);
    for (auto epilogue : {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU, CUBLASLT_EPILOGUE_RELU_BIAS,
                          CUBLASLT_EPILOGUE_GELU, CUBLASLT_EPILOGUE_GELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU})
        multiply(epilogue);
    multiply(CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_ORDER_ROW);
    multiply(CUBLASLT_EPILOGUE_BIAS, CUBLASLT_ORDER_COL, BATCH);
    return cublasLtDestroy(lt);
}
