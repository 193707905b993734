// faulted out-of-bounds: holds every score in shared memory, which has room for 1,024.
__global__ void rank_players(const int* scores, int n, int* places) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    __shared__ int s[1024];
    for (int j = t; j < n; j += blockDim.x) s[j] = scores[j];
    __syncthreads();
    if (i < n) {
        int b = 1;
        for (int j = 0; j < n; j++) b += s[j] > s[i];
        places[i] = b;
    }
}
