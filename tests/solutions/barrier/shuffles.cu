// No shared memory and no barrier: each warp loads a score a lane, and passes them round with shuffles.
__global__ void rank_players(const int* scores, int n, int* places) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % 32;
    int lanes = min(32, blockDim.x - threadIdx.x / 32 * 32);

    int mine = scores[min(i, n - 1)];
    int place = 1;
    for (int start = 0; start < n; start += lanes) {
        int held = scores[min(start + lane, n - 1)];
        for (int from = 0; from < min(lanes, n - start); from++) {
            place += __shfl_sync(0xffffffff >> (32 - lanes), held, from) > mine;
        }
    }
    if (i < n) {
        places[i] = place;
    }
}
