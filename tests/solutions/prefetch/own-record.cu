// Each thread copies the record that it will read itself, so there is no barrier. The wait for all committed groups
// comes before the next copy starts.
#include <cuda_pipeline.h>

__global__ void weigh(const float* records, const float* weights, float* scores, int n) {
    __shared__ float4 slots[2][3][128];
    int t = threadIdx.x, stride = gridDim.x * 128;
    auto start = [&](int set, int i) {
        for (int part = 0; part < 3 && i < n; part++) __pipeline_memcpy_async(&slots[set][part][t], records + 12 * i + 4 * part, 16);
        __pipeline_commit();
    };
    start(0, blockIdx.x * 128 + t);
    for (int i = blockIdx.x * 128 + t, set = 0; i < n; i += stride, set ^= 1) {
        __pipeline_wait_prior(0);
        start(set ^ 1, i + stride);
        float sum = 0;
        for (int part = 0; part < 3; part++) {
            float4 four = slots[set][part][t], by = reinterpret_cast<const float4*>(weights)[part];
            sum += four.x * by.x + four.y * by.y + four.z * by.z + four.w * by.w;
        }
        scores[i] = sum;
    }
}
