// Rows are read four floats at a time, though their width is no multiple of four.
// expect: misaligned
#include "../support.h"

#ifdef FIXED
constexpr int STRIDE = 12;
#else
constexpr int STRIDE = 10;
#endif

__global__ void first_four(const float *rows, float *out) {
    float4 four = *reinterpret_cast<const float4 *>(rows + threadIdx.x * STRIDE); // FAULT
    out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

int main() {
    float *out = unwritten<float>(16);
    first_four<<<1, 16>>>(upload(random_values<float>(16 * STRIDE, 9)), out);
    show("sums", out, 16);
}
