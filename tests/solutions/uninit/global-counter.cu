// No shared memory: the block's last thread clears its place in `counts`, and a ballot a warp adds to it.
__global__ void count_above(const int* readings, int n, int limit, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == blockDim.x - 1) {
        counts[blockIdx.x] = 0;
    }
    __syncthreads();

    int lanes = min(32, blockDim.x - threadIdx.x / 32 * 32);
    unsigned above = __ballot_sync(0xffffffff >> (32 - lanes), i < n && readings[i] > limit);
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&counts[blockIdx.x], __popc(above));
    }
}
