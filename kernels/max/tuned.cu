// The maximum at the speed of memory: every value is read once, and little else happens.
// The first launch leaves one maximum for each block, and a second, of one block, takes theirs.

#include <climits>

constexpr int THREADS = 512;
constexpr int WARPS = THREADS / 32;
constexpr int LOADS = 4;  // that a thread starts before it waits for the first

// Lanes trade values through registers, so this needs no shared memory and no barrier.
__device__ int warp_max(int largest) {
    for (int gap = 16; gap > 0; gap /= 2) {
        largest = max(largest, __shfl_xor_sync(0xffffffff, largest, gap));
    }
    return largest;
}

__global__ void find_max(const int* __restrict__ values, int n, int* result) {
    int t = threadIdx.x;
    int largest = INT_MIN;

    // Memory is busy only while many bytes are on their way, so each load asks for 16.
    const int4* quads = reinterpret_cast<const int4*>(values);
    for (int first = blockIdx.x * LOADS * THREADS + t; first < n / 4; first += gridDim.x * LOADS * THREADS) {
        for (int load = 0; load < LOADS; load++) {
            int4 quad = quads[min(first + load * THREADS, n / 4 - 1)];  // seeing one twice does no harm
            largest = max(largest, max(max(quad.x, quad.y), max(quad.z, quad.w)));
        }
    }
    // Up to three values are left over.
    if (t < n % 4) {
        largest = max(largest, values[n - 1 - t]);
    }

    __shared__ int of_warp[WARPS];
    largest = warp_max(largest);
    if (t % 32 == 0) {
        of_warp[t / 32] = largest;
    }
    __syncthreads();

    if (t < 32) {
        largest = warp_max(t < WARPS ? of_warp[t] : INT_MIN);
        if (t == 0) {
            result[blockIdx.x] = largest;
        }
    }
}
