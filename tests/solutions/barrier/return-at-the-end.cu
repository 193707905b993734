// The barrier that frees the tile comes first, so the spare threads may leave before the last tile has been read.
__global__ void rank_players(const int* scores, int n, int* places) {
    __shared__ int tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool playing = i < n;

    int place = 1;
    int mine = playing ? scores[i] : 0;
    for (int start = 0; start < n; start += blockDim.x) {
        int filled = min(blockDim.x, n - start);
        __syncthreads();
        if (threadIdx.x < filled) {
            tile[threadIdx.x] = scores[start + threadIdx.x];
        }
        __syncthreads();
        if (!playing) {
            continue;
        }
        for (int k = 0; k < filled; k++) {
            place += tile[k] > mine;
        }
    }
    if (!playing) {
        return;
    }
    places[i] = place;
}
