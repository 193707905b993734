// Single-pass scans: a chain of flags behind fences, and a look-back over words that pack a status with a value.
#include "../support.h"

constexpr int THREADS = 128, BLOCKS = 40, N = THREADS * BLOCKS;

__device__ int scan_block(int value, int *room) {
    for (int step = 1; step < THREADS; step *= 2) {
        room[threadIdx.x] = value;
        __syncthreads();
        if (threadIdx.x >= step) value += room[threadIdx.x - step];
        __syncthreads();
    }
    return value;
}

__global__ void chained(const int *in, int *out, int *counter, int *flags, int *carried) {
    __shared__ int room[THREADS], block, before;
    if (threadIdx.x == 0) block = atomicAdd(counter, 1);
    __syncthreads();
    int i = block * THREADS + threadIdx.x, sum = scan_block(in[i], room);
    if (threadIdx.x == THREADS - 1) {
        if (block > 0)
            while (atomicAdd(&flags[block - 1], 0) == 0) {
            }
        __threadfence();
        before = block > 0 ? carried[block - 1] : 0;
        carried[block] = before + sum;
        __threadfence();
        atomicAdd(&flags[block], 1);
    }
    __syncthreads();
    out[i] = before + sum;
}

constexpr unsigned long long OWN = 1ull << 32, WHOLE = 2ull << 32;

__global__ void decoupled(const int *in, int *out, int *counter, volatile unsigned long long *status) {
    __shared__ int room[THREADS], block, total, before;
    if (threadIdx.x == 0) block = atomicAdd(counter, 1);
    __syncthreads();
    int i = block * THREADS + threadIdx.x, sum = scan_block(in[i], room);
    if (threadIdx.x == THREADS - 1) status[block] = OWN | (total = sum);
    __syncthreads();
    if (threadIdx.x < 32) {
        int found = 0;
        for (int at = block - 1 - threadIdx.x;; at -= 32) {
            unsigned long long word;
            do word = at < 0 ? +WHOLE : status[at];
            while (__any_sync(~0u, word < OWN));
            unsigned whole = __ballot_sync(~0u, word >= WHOLE);
            int part = !whole || threadIdx.x < __ffs(whole) ? int(word) : 0;
            for (int step = 16; step; step /= 2) part += __shfl_xor_sync(~0u, part, step);
            found += part;
            if (whole) break;
        }
        if (threadIdx.x == 0) before = found, status[block] = WHOLE | (found + total);
    }
    __syncthreads();
    out[i] = before + sum;
}

int main() {
    int *in = upload(random_values<int>(N, 100)), *out = unwritten<int>(N);
    chained<<<BLOCKS, THREADS>>>(in, out, zeroed<int>(1), zeroed<int>(BLOCKS), unwritten<int>(BLOCKS));
    show("chained", out, N);
    decoupled<<<BLOCKS, THREADS>>>(in, out, zeroed<int>(1), zeroed<unsigned long long>(BLOCKS));
    show("decoupled", out, N);
}
