// nondeterministic uninitialized: a thread with no query leaves, and its part of the tile is never fetched.
__global__ void match(const float* queries, int nq, const float* database, int nd, int* nearest, float* distances) {
    __shared__ float tile[64];
    int query = blockIdx.x * 16 + threadIdx.y, t = threadIdx.y * 8 + threadIdx.x;
    if (query >= nq) return;
    float mine[64], least = INFINITY;
    for (int d = 0; d < 64; d++) mine[d] = queries[query * 64 + d];
    for (int v = 0; v < nd; v++) {
        if (t < 64) tile[t] = database[v * 64 + t];
        __syncthreads();
        float distance = 0;
        for (int d = 0; d < 64; d++) distance += (mine[d] - tile[d]) * (mine[d] - tile[d]);
        if (threadIdx.x == 0 && (v == 0 || distance < least)) {
            distances[query] = least = distance;
            nearest[query] = v;
        }
        __syncthreads();
    }
}
