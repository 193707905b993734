// A scalar accumulator has no initial value.
// expect: uninitialized
#include "../support.h"

__global__ void row_sums(const float *in, float *out, int width) {
#ifdef FIXED
    float sum = 0;
#else
    float sum; // FAULT
#endif
    for (int x = 0; x < width; x++) sum += in[threadIdx.x * width + x]; // FAULT
    out[threadIdx.x] = sum; // FAULT
}

int main() {
    float *out = unwritten<float>(8);
    row_sums<<<1, 8>>>(upload(random_values<float>(160, 8)), out, 20);
    show("sums", out, 8);
}
