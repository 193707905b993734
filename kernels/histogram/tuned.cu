// Counts all the values into `counts`, which starts at zero. A few large blocks each count their share
// in shared memory, where atomics are cheap, and touch the global bins only once, at the end.

constexpr int THREADS = 512;
constexpr int LOADS = 4;  // that a thread starts before it waits for the first
constexpr int MAX_BINS = 256;

__global__ void histogram(const int* __restrict__ values, int n, int* counts, int bins) {
    __shared__ int of_block[MAX_BINS];
    int t = threadIdx.x;
    if (t < bins) {
        of_block[t] = 0;
    }
    __syncthreads();

    // Memory is busy only while many bytes are on their way, so each load asks for 16.
    const int4* quads = reinterpret_cast<const int4*>(values);
    for (int first = blockIdx.x * LOADS * THREADS + t; first < n / 4; first += gridDim.x * LOADS * THREADS) {
        int4 batch[LOADS];
        for (int load = 0; load < LOADS; load++) {
            int i = first + load * THREADS;
            batch[load] = i < n / 4 ? quads[i] : int4{-1};  // padding that no bin is mistaken for
        }
        for (int4 quad : batch) {
            if (quad.x >= 0) {
                atomicAdd(&of_block[quad.x], 1);
                atomicAdd(&of_block[quad.y], 1);
                atomicAdd(&of_block[quad.z], 1);
                atomicAdd(&of_block[quad.w], 1);
            }
        }
    }
    // Up to three values are left over.
    if (blockIdx.x == 0 && t < n % 4) {
        atomicAdd(&of_block[values[n - 1 - t]], 1);
    }
    __syncthreads();

    if (t < bins) {
        atomicAdd(&counts[t], of_block[t]);
    }
}
