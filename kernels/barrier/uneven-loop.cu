// Gives each of n players a place: one more than the number of players with a higher score.
__global__ void rank_players(const int* scores, int n, int* places) {
    __shared__ int tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    int mine = i < n ? scores[i] : 0;
    int better = 0;
    for (int j = threadIdx.x; j < n; j += blockDim.x) {
        tile[threadIdx.x] = scores[j];
        __syncthreads();

        int filled = min(blockDim.x, n - (j - threadIdx.x));
        for (int k = 0; k < filled; k++) {
            better += tile[k] > mine;
        }
        __syncthreads();
    }
    if (i < n) {
        places[i] = better + 1;
    }
}
