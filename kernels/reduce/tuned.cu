// The sum at the speed of memory. Nearly all the adding happens in registers: the tree comes only at
// the end, once a block. `result` starts at zero.

constexpr int THREADS = 512;
constexpr int WARPS = THREADS / 32;
constexpr int LOADS = 4;  // that a thread starts before it waits for the first

// A tree over the 32 lanes, which leaves the sum in each of them.
__device__ int warp_sum(int mine) {
    for (int gap = 16; gap > 0; gap /= 2) {
        mine += __shfl_xor_sync(0xffffffff, mine, gap);
    }
    return mine;
}

__global__ void sum(const int* __restrict__ values, int n, int* result) {
    int t = threadIdx.x;
    int mine = 0;

    // Memory is busy only while many bytes are on their way, so each load asks for 16.
    const int4* quads = reinterpret_cast<const int4*>(values);
    for (int first = blockIdx.x * LOADS * THREADS + t; first < n / 4; first += gridDim.x * LOADS * THREADS) {
        for (int load = 0; load < LOADS; load++) {
            int i = first + load * THREADS;
            int4 quad = i < n / 4 ? quads[i] : int4{};
            mine += quad.x + quad.y + quad.z + quad.w;
        }
    }
    // Up to three values are left over.
    if (blockIdx.x == 0 && t < n % 4) {
        mine += values[n - 1 - t];
    }

    __shared__ int of_warp[WARPS];
    mine = warp_sum(mine);
    if (t % 32 == 0) {
        of_warp[t / 32] = mine;
    }
    __syncthreads();

    // Integers add to the same bits in any order, so one atomic a block can replace a second launch.
    if (t < 32) {
        mine = warp_sum(t < WARPS ? of_warp[t] : 0);
        if (t == 0) {
            atomicAdd(result, mine);
        }
    }
}
