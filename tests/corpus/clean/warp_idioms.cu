// Warp idioms from the wild: matching peers, leaders from the active mask, ragged blocks and early exits.
#include "../support.h"

__global__ void peers(const int *keys, int *counts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || keys[i] % 3 == 0) return;
    unsigned same = __match_any_sync(__activemask(), keys[i]);
    if (threadIdx.x % 32 == __ffs(same) - 1) atomicAdd(&counts[keys[i]], __popc(same));
}

// The mask names lanes that have exited, or that the block never had.
__global__ void short_warp(const int *keys, int *out) {
    if (threadIdx.x >= 44) return;
    out[threadIdx.x] = __popc(__ballot_sync(~0u, keys[threadIdx.x] % 2)) + __shfl_sync(~0u, keys[threadIdx.x], 0);
}

__global__ void both_branches(const int *keys, int *out) {
    __shared__ int room[64];
    int t = threadIdx.x, value = keys[t];
    unsigned odd = __ballot_sync(~0u, value % 2);
    if (value % 2) {
        room[t] = value * 3;
        __syncwarp(odd);
        value = room[t / 32 * 32 + __ffs(odd) - 1];
    } else {
        value = __shfl_sync(~odd, value + t, 31 - __clz(~odd));
    }
    out[t] = value;
}

__global__ void rows_of_a_flat_block(const double *in, double *out) {
    double value = in[threadIdx.y * 16 + threadIdx.x];
    for (int step = 8; step; step /= 2) value += __shfl_xor_sync(~0u, value, step, 16);
    if (threadIdx.x == 0) out[threadIdx.y] = value;
}

// Only one lane holds the value that is broadcast, and only one thread the one that is shared.
__global__ void broadcasts(const int *keys, int *out) {
    __shared__ int offset;
    int value, least = 1 << 30, where;
    if (threadIdx.x % 32 == 0) value = keys[threadIdx.x];
    if (threadIdx.x == 0) offset = keys[9];
    for (int k = threadIdx.x; k < 20; k += 32)
        if (keys[k] < least) least = keys[k], where = k;
    for (int step = 16; step; step /= 2) {
        int other = __shfl_down_sync(~0u, least, step), there = __shfl_down_sync(~0u, where, step);
        if (other < least) least = other, where = there;
    }
    int before = __syncthreads_count(keys[threadIdx.x] > 8);
    out[threadIdx.x] = __shfl_sync(~0u, value, 0) + offset + before + (threadIdx.x ? 0 : where);
}

int main() {
    int *keys = upload(random_values<int>(200, 16)), *counts = zeroed<int>(16), *out = zeroed<int>(64);
    peers<<<3, 80>>>(keys, counts, 200), show("peers", counts, 16);
    short_warp<<<1, 50>>>(keys, out), show("short", out, 44);
    both_branches<<<1, 64>>>(keys, out), show("branches", out, 64);
    rows_of_a_flat_block<<<1, dim3(16, 4)>>>(upload(random_values<double>(64, 99)), (double *)out),
        show("rows", out, 8);
    broadcasts<<<1, 64>>>(keys, out), show("broadcasts", out, 64);
}
