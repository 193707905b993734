// No shared memory: each of a query's eight threads searches an eighth of the database, and shuffles pick the winner.
__global__ void match(const float* queries, int nq, const float* database, int nd, int* nearest, float* distances) {
    int query = blockIdx.x * 16 + threadIdx.y;
    const float4* mine = reinterpret_cast<const float4*>(queries) + min(query, nq - 1) * 16;
    float least = INFINITY;
    int best = 0;
    for (int v = threadIdx.x; v < nd; v += 8) {
        float distance = 0;
        for (int d = 0; d < 16; d++) {
            float4 a = mine[d], b = reinterpret_cast<const float4*>(database)[v * 16 + d];
            distance += (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
            distance += (a.z - b.z) * (a.z - b.z) + (a.w - b.w) * (a.w - b.w);
        }
        if (distance < least) least = distance, best = v;
    }
    for (int gap = 4; gap > 0; gap /= 2) {
        float theirs = __shfl_xor_sync(0xffffffff, least, gap);
        int index = __shfl_xor_sync(0xffffffff, best, gap);
        if (theirs < least || (theirs == least && index < best)) least = theirs, best = index;
    }
    if (threadIdx.x == 0 && query < nq) nearest[query] = best, distances[query] = least;
}
