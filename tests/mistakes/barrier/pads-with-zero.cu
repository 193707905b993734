// wrong: a 0 in the spare slots beats every negative score.
__global__ void rank_players(const int* scores, int n, int* places) {
    __shared__ int tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    int mine = i < n ? scores[i] : 0;
    int better = 0;
    for (int start = 0; start < n; start += blockDim.x) {
        int j = start + threadIdx.x;
        tile[threadIdx.x] = j < n ? scores[j] : 0;
        __syncthreads();

        for (int k = 0; k < blockDim.x; k++) {
            better += tile[k] > mine;
        }
        __syncthreads();
    }
    if (i < n) {
        places[i] = better + 1;
    }
}
