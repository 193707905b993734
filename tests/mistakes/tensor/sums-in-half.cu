// wrong: the accumulator is of halves, which long sums outgrow
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

// c = a * b, where a is m by k and b is k by n. A block has four warps, and each warp makes 16 by 16 elements of c.
__global__ void multiply(const half* a, const half* b, float* c, int m, int n, int k) {
    int warp = threadIdx.x / 32;
    int top = 32 * blockIdx.y + 16 * (warp / 2);
    int left = 32 * blockIdx.x + 16 * (warp % 2);
    if (top >= m || left >= n) {
        return;
    }

    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> from_a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> from_b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, half> sum;
    wmma::fill_fragment(sum, 0.0f);

    for (int first = 0; first < k; first += 16) {
        wmma::load_matrix_sync(from_a, &a[top * k + first], k);
        wmma::load_matrix_sync(from_b, &b[first * n + left], n);
        wmma::mma_sync(sum, from_a, from_b, sum);
    }
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> wide;
    for (int i = 0; i < wide.num_elements; i++) wide.x[i] = sum.x[i];
    wmma::store_matrix_sync(&c[top * n + left], wide, n, wmma::mem_row_major);
}
