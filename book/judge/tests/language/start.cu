// What comes before each of the other files. `WHOLE` and `REAL` fill a thread's rows from the left.
#define TEST __global__ void test(const unsigned* __restrict__ in, unsigned* whole, float* real)
#define START                                             \
    int t = threadIdx.x, id = blockIdx.x * blockDim.x + t; \
    unsigned a = in[id], b = in[id + 128], c = in[id + 256]; \
    whole += 64 * id, real += 64 * id;
#define WHOLE(...) *whole++ = (__VA_ARGS__)
#define REAL(...) *real++ = (__VA_ARGS__)
