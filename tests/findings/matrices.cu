// The tensor cores' loads and stores are ordinary accesses, and a whole warp must make each call.
#include <mma.h>

#include "kernel.h"

using namespace nvcuda::wmma;
using Left = fragment<matrix_a, 16, 16, 16, half, row_major>;
using Right = fragment<matrix_b, 16, 16, 16, half, col_major>;
using Sum = fragment<accumulator, 16, 16, 16, float>;
#define HALVES ((half*)zeroed)
#define FLOATS ((float*)unwritten)

// Multiplies a matrix by its own transpose.
#define SQUARE(sum, from, stride) \
    Left left; Right right; Sum sum; \
    fill_fragment(sum, 0), load_matrix_sync(left, from, stride), load_matrix_sync(right, from, stride); \
    mma_sync(sum, left, right, sum)

#define LOAD_ROWS(word, row) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" \
                 : "=r"(word) : "r"((unsigned)__cvta_generic_to_shared(row)) : "memory")

KERNEL(a_tile_for_each_warp, 2, 64) {
    SQUARE(sum, HALVES + I / 32 * 16, 72);
    store_matrix_sync(FLOATS + I / 32 * 16, sum, 64, mem_row_major);
}

KERNEL(one_tile_for_two_warps, 1, 64) {
    Sum sum;
    fill_fragment(sum, T / 32);
    store_matrix_sync(FLOATS, sum, 16, mem_row_major);  //~ error data-race
}

KERNEL(staged_and_synchronised, 1, 32) {
    __shared__ half tile[256];
    for (int i = T; i < 256; i += 32) tile[i] = i;
    __syncwarp();
    SQUARE(sum, tile, 16);
    store_matrix_sync(FLOATS, sum, 16, mem_col_major);
}

KERNEL(staged_with_no_syncwarp, 1, 32) {
    __shared__ half tile[256];
    for (int i = T; i < 256; i += 32) tile[i] = 0;
    __syncwarp();
    tile[T] = T;              //~ error data-race
    SQUARE(sum, tile, 16);    //~ error data-race
    store_matrix_sync(FLOATS, sum, 16, mem_col_major);
}

KERNEL(a_tile_over_the_edge, 1, 32) {
    SQUARE(sum, HALVES + 8192 - 240, 16);  //~ error out-of-bounds
    store_matrix_sync(FLOATS, sum, 16, mem_row_major);
}

KERNEL(a_stride_padded_by_two, 1, 32) {
    SQUARE(sum, HALVES, 18);  //~ error misaligned
    store_matrix_sync(FLOATS, sum, 16, mem_row_major);
}

KERNEL(a_tile_that_starts_anywhere, 1, 32) {
    SQUARE(sum, HALVES + 4, 16);  //~ error misaligned
    store_matrix_sync(FLOATS, sum, 16, mem_row_major);
}

KERNEL(a_tile_for_each_thread, 1, 32) {
    SQUARE(sum, HALVES + 16 * T, 16);  //~ error warp-sync
    store_matrix_sync(FLOATS, sum, 16, mem_row_major);
}

KERNEL(half_a_warp, 1, 16) {
    SQUARE(sum, HALVES, 16);                            //~ error warp-sync
    store_matrix_sync(FLOATS, sum, 16, mem_row_major);  //~ error warp-sync
}

KERNEL(lanes_that_wait_elsewhere, 1, 32) {
    SQUARE(sum, HALVES, 16);
    if (T < 16) store_matrix_sync(FLOATS, sum, 16, mem_row_major);  //~ error warp-sync
    __syncthreads();
}

KERNEL(padding_that_is_never_used, 1, 32) {
    __shared__ half tile[256];
    __shared__ float product[256];
    for (int i = T; i < 10 * 16; i += 32) tile[i] = i;
    __syncwarp();
    SQUARE(sum, tile, 16);
    store_matrix_sync(product, sum, 16, mem_row_major);
    __syncwarp();
    if (T < 10) FLOATS[T] = product[16 * T + 9];
}

KERNEL(padding_that_is_used, 1, 32) {
    __shared__ half tile[256];
    __shared__ float product[256];
    for (int i = T; i < 10 * 16; i += 32) tile[i] = i;
    __syncwarp();
    SQUARE(sum, tile, 16);  //~ error uninitialized
    store_matrix_sync(product, sum, 16, mem_row_major);
    __syncwarp();
    if (T < 10) FLOATS[T] = product[16 * T + 10];  //~ error uninitialized
}

KERNEL(rows_from_the_first_lanes_only, 1, 32) {
    __shared__ __align__(16) int rows[32];
    rows[T] = T;
    __syncwarp();
    LOAD_ROWS(unwritten[T], rows + 4 * T);
}

KERNEL(a_row_that_is_not_aligned, 1, 32) {
    __shared__ __align__(16) int rows[64];
    LOAD_ROWS(unwritten[T], rows + 5 * T);  //~ error misaligned
}
