// Block barriers for the tile, and only warp barriers for the partials, whose eight threads share a warp.
__global__ void match(const float* queries, int nq, const float* database, int nd, int* nearest, float* distances) {
    __shared__ float tile[64], partials[16][8];
    int part = threadIdx.x, row = threadIdx.y, query = blockIdx.x * 16 + row;
    float mine[8], least = INFINITY;
    for (int d = 0; d < 8; d++) mine[d] = queries[min(query, nq - 1) * 64 + part * 8 + d];
    for (int v = 0; v < nd; v++) {
        __syncthreads();
        if (row < 8) tile[row * 8 + part] = database[v * 64 + row * 8 + part];
        __syncthreads();
        float sum = 0;
        for (int d = 0; d < 8; d++) sum += (mine[d] - tile[part * 8 + d]) * (mine[d] - tile[part * 8 + d]);
        partials[row][part] = sum;
        for (int half = 4; half > 0; half /= 2) {
            __syncwarp();
            if (part < half) partials[row][part] += partials[row][part + half];
        }
        if (part == 0 && query < nq && partials[row][0] < least) {
            distances[query] = least = partials[row][0];
            nearest[query] = v;
        }
    }
}
