// The lanes that hold one value find each other, and the first of them adds for all.
extern "C" __global__ void histogram(const int* values, int n, int* partial, int bins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned peers = __match_any_sync(__activemask(), values[i]);
    if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(partial + blockIdx.x * bins + values[i], __popc(peers));
}
