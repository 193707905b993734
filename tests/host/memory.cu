// The names of allocations, and what host code does wrong with them.
#include <thrust/device_vector.h>

#include <array>
#include <cstdint>
#include <vector>

#include "cases.h"

struct Point {
    float x, y, z;
};
struct Body {
    Point at;
    int links[3];
};
__global__ void lift(Point *points) { points[threadIdx.x].y = 1; }
__global__ void link(Body *bodies) { bodies[threadIdx.x].links[2] = 1; }
__global__ void widen(int64_t *values) { values[threadIdx.x] = 1; }

CASE(an_array_of_structs) {
    Point *pts;
    cudaMalloc(&pts, 10 * sizeof(Point));
    lift<<<1, 11>>>(pts);  // error: `pts[10].y`
    return cudaDeviceSynchronize();
}

CASE(an_array_within_a_struct) {
    Body *bodies;
    cudaMalloc((void **)&bodies, 2 * sizeof(Body));
    link<<<1, 3>>>(bodies);  // error: `bodies[2].links[2]`
    return cudaDeviceSynchronize();
}

CASE(a_comment_changes_no_size) {
    int64_t *big;
    // float *big; was the old type
    cudaMalloc(&big, 10 * sizeof(int64_t));
    widen<<<1, 11>>>(big);  // error: `big[10]`
    return cudaDeviceSynchronize();
}

CASE(a_helper_allocates) {
    int *first = on_device(8), *second = on_device(4);
    copy<<<1, 5>>>(first, second);  // error: `second[4]`
    return cudaDeviceSynchronize();
}

CASE(a_member_holds_it) {
    struct {
        int size, *layers[2];
    } net;
    for (int *&layer : net.layers) cudaMalloc(&layer, 16);
    fill<<<1, 5>>>(net.layers[1], 0);  // error: `net.layers[1][4]`
    return cudaFree(net.layers[0]) || cudaFree(net.layers[1]);
}

CASE(a_vector_holds_it) {
    std::vector<int *> rows(2);
    cudaMalloc(&rows[1], 16);
    fill<<<1, 5>>>(rows[1], 0);  // error: `rows[1][4]`
    return cudaDeviceSynchronize();
}

CASE(thrust_holds_it) {
    thrust::device_vector<int64_t> totals(4);
    widen<<<1, 5>>>(totals.data().get());  // error: `totals[4]`
    return cudaDeviceSynchronize();
}

int table[8];

CASE(a_copy_overruns_a_static_array) {
    int *values = on_device(16);
    cudaMemcpy(values, table + 2, 24, cudaMemcpyHostToDevice);
    return cudaMemcpy(values, table + 2, 28, cudaMemcpyHostToDevice);  // error: reads 28 bytes of `table`, which has only 24
}

CASE(a_copy_overruns_a_local_array) {
    int *values = on_device(16), rows[2][4] = {};
    std::array<int, 4> few = {};
    cudaMemcpy(values, rows[0], sizeof rows, cudaMemcpyHostToDevice);
    return cudaMemcpy(values, few.data(), sizeof rows, cudaMemcpyHostToDevice);  // error: reads 32 bytes of `few`
}

CASE(a_set_is_given_a_number) {
    int *values = on_device(4);
    for (int fits : {-1, 255, 0x3f3f3f3f}) cudaMemset(values, fits, 16);
    return cudaMemset(values, 256, 16);  // warning: is given 256, which does not fit in a byte
}

CASE(a_loop_leaks) {
    int *frame;
    for (int i = 0; i < 3; i++) cudaMalloc(&frame, 16);  // warning: `frame` is allocated again and again
    return 0;
}

CASE(a_loop_frees_all_but_its_last) {
    int *frame = nullptr;
    for (int i = 0; i < 3; i++) cudaFree(frame), cudaMalloc(&frame, 16);
    return 0;
}

CASE(a_destructor_frees_again) {
    struct Buffer {
        int *data = on_device(4);
        ~Buffer() {
            cudaFree(data);  // error: it was first freed here
        }
    } buffer;
    return cudaFree(buffer.data);
}

CASE(a_reset_does_not_undo_a_fault) {
    int *values;
    fill<<<1, 1>>>(nullptr, 7);  // error: null
    const int codes[] = {cudaDeviceSynchronize(), cudaGetLastError(), cudaGetLastError(), cudaDeviceReset(), cudaMalloc(&values, 4)};
    return std::vector<int>(codes, codes + 5) != std::vector<int>{700, 700, 0, 0, 46};
}
