// wrong: only one thread adds each vertex, but the exchange overwrites the levels of vertices that were reached before.
__global__ void expand(const int* starts, const int* edges, const int* frontier, int* next, int* sizes, int* levels,
                       int level) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= sizes[level]) return;
    for (int edge = starts[frontier[i]]; edge < starts[frontier[i] + 1]; edge++) {
        if (atomicExch(&levels[edges[edge]], level + 1) == -1) next[atomicAdd(&sizes[level + 1], 1)] = edges[edge];
    }
}
